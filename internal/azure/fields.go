package azure

// These lists are all that is kept of Azure's replies, in ARM's spelling and in
// the notation that parseShape reads. A field that can hold a secret is left out.

const poolFields = `name type eTag provisioningState powerState{code} mode count minCount maxCount enableAutoScaling
	vmSize maxPods osType osSKU osDiskSizeGB osDiskType kubeletDiskType workloadRuntime messageOfTheDay
	orchestratorVersion currentOrchestratorVersion nodeImageVersion availabilityZones scaleDownMode
	scaleSetPriority scaleSetEvictionPolicy spotMaxPrice
	tags{*?} nodeLabels{*?} nodeTaints nodeInitializationTaints
	vnetSubnetID podSubnetID podIPAllocationMode enableNodePublicIP nodePublicIPPrefixID
	proximityPlacementGroupID hostGroupID capacityReservationGroupID creationData{sourceResourceId}
	enableEncryptionAtHost enableUltraSSD enableFIPS enableCustomCATrust enableOSDiskFullCaching
	gpuInstanceProfile gpuProfile{driver driverType installGPUDriver nvidia{managementMode migStrategy}}
	upgradeStrategy
	upgradeSettings{maxSurge minSurge maxUnavailable maxBlockedNodes drainTimeoutInMinutes
		nodeSoakDurationInMinutes undrainableNodeBehavior}
	upgradeSettingsBlueGreen{drainBatchSize drainTimeoutInMinutes batchSoakDurationInMinutes finalSoakDurationInMinutes}
	kubeletConfig{allowedUnsafeSysctls cpuCfsQuota cpuCfsQuotaPeriod cpuManagerPolicy containerLogMaxFiles
		containerLogMaxSizeMB failSwapOn imageGcHighThreshold imageGcLowThreshold podMaxPids seccompDefault
		topologyManagerPolicy}
	linuxOSConfig{swapFileSizeMB transparentHugePageDefrag transparentHugePageEnabled
		sysctls{fsAioMaxNr fsFileMax fsInotifyMaxUserWatches fsNrOpen kernelThreadsMax netCoreNetdevMaxBacklog
			netCoreOptmemMax netCoreRmemDefault netCoreRmemMax netCoreSomaxconn netCoreWmemDefault netCoreWmemMax
			netIpv4IpLocalPortRange netIpv4NeighDefaultGcThresh1 netIpv4NeighDefaultGcThresh2
			netIpv4NeighDefaultGcThresh3 netIpv4TcpFinTimeout netIpv4TcpKeepaliveProbes netIpv4TcpKeepaliveTime
			netIpv4TcpMaxSynBacklog netIpv4TcpMaxTwBuckets netIpv4TcpTwReuse netIpv4TcpkeepaliveIntvl
			netNetfilterNfConntrackBuckets netNetfilterNfConntrackMax vmMaxMapCount vmSwappiness vmVfsCachePressure}}
	networkProfile{allowedHostPorts{portStart portEnd protocol} applicationSecurityGroups nodePublicIPTags{ipTagType tag}}
	windowsProfile{disableOutboundNat}
	securityProfile{enableSecureBoot enableVTPM sshAccess}
	gatewayProfile{publicIPPrefixSize}
	artifactStreamingProfile{enabled}
	nodeCustomizationProfile{nodeCustomizationId}
	virtualMachinesProfile{scale{manual{size sizes count} autoscale{size sizes minCount maxCount}}}
	virtualMachineNodesStatus{size count}
	localDNSProfile{mode state vnetDNSOverrides{*{` + dnsOverrideFields + `}} kubeDNSOverrides{*{` + dnsOverrideFields + `}}}
	` + statusField

const clusterFields = `id name type kind location eTag tags{*?} sku{name tier} extendedLocation{name type}
	systemData{createdAt createdBy createdByType lastModifiedAt lastModifiedBy lastModifiedByType}
	identity{type principalId tenantId userAssignedIdentities{*{clientId principalId}}
		delegatedResources{*{location referralResource resourceId tenantId}}}
	provisioningState powerState{code} resourceUID creationData{sourceResourceId} maxAgentPools supportPlan
	kubernetesVersion currentKubernetesVersion dnsPrefix fqdn fqdnSubdomain privateFQDN azurePortalFQDN
	nodeResourceGroup nodeResourceGroupProfile{restrictionLevel} diskEncryptionSetID publicNetworkAccess
	enableRBAC enablePodSecurityPolicy enableNamespaceResources disableLocalAccounts
	servicePrincipalProfile{clientId}
	identityProfile{*{` + identityFields + `}}
	aadProfile{managed enableAzureRBAC adminGroupObjectIDs clientAppID serverAppID tenantID}
	linuxProfile{adminUsername ssh{publicKeys{keyData}}}
	windowsProfile{adminUsername enableCSIProxy licenseType gmsaProfile{enabled dnsServer rootDomainName}}
	addonProfiles{*{enabled config{*?} identity{` + identityFields + `}}}
	apiServerAccessProfile{authorizedIPRanges disableRunCommand enablePrivateCluster enablePrivateClusterPublicFQDN
		privateDNSZone enableVnetIntegration subnetId}
	autoScalerProfile{balance-similar-node-groups daemonset-eviction-for-empty-nodes
		daemonset-eviction-for-occupied-nodes expander ignore-daemonsets-utilization max-empty-bulk-delete
		max-graceful-termination-sec max-node-provision-time max-total-unready-percentage new-pod-scale-up-delay
		ok-total-unready-count scale-down-delay-after-add scale-down-delay-after-delete scale-down-delay-after-failure
		scale-down-unneeded-time scale-down-unready-time scale-down-utilization-threshold scan-interval
		skip-nodes-with-local-storage skip-nodes-with-system-pods}
	autoUpgradeProfile{upgradeChannel nodeOSUpgradeChannel}
	upgradeSettings{overrideSettings{forceUpgrade until controlPlaneOverrides}}
	azureMonitorProfile{metrics{enabled kubeStateMetrics{metricAnnotationsAllowList metricLabelsAllowlist}}
		containerInsights{enabled logAnalyticsWorkspaceResourceId syslogPort disableCustomMetrics
			disablePrometheusMetricsScraping}
		appMonitoring{autoInstrumentation{enabled} openTelemetryMetrics{enabled port} openTelemetryLogs{enabled port}}}
	metricsProfile{costAnalysis{enabled}}
	bootstrapProfile{artifactSource containerRegistryId}
	httpProxyConfig{enabled httpProxy? httpsProxy? noProxy effectiveNoProxy}
	ingressProfile{gatewayAPI{installation}
		webAppRouting{enabled dnsZoneResourceId dnsZoneResourceIds nginx{defaultIngressControllerType}
			defaultDomain{enabled domainName} identity{` + identityFields + `}}}
	networkProfile{networkPlugin networkPluginMode networkPolicy networkMode networkDataplane outboundType
		podCidr podCidrs serviceCidr serviceCidrs dnsServiceIP dockerBridgeCidr ipFamilies podLinkLocalAccess
		loadBalancerSku ebpfDataplane monitoring{enabled} staticEgressGatewayProfile{enabled}
		loadBalancerProfile{allocatedOutboundPorts backendPoolType clusterServiceLoadBalancerHealthProbeMode
			effectiveOutboundIPs{id} enableMultipleStandardLoadBalancers idleTimeoutInMinutes
			managedOutboundIPs{count countIPv6} outboundIPPrefixes{publicIPPrefixes{id}} outboundIPs{publicIPs{id}}}
		natGatewayProfile{effectiveOutboundIPs{id} idleTimeoutInMinutes managedOutboundIPProfile{count}}
		kubeProxyConfig{enabled mode ipvsConfig{scheduler tcpTimeoutSeconds tcpFinTimeoutSeconds udpTimeoutSeconds}}
		advancedNetworking{enabled observability{enabled} performance{accelerationMode}
			security{enabled advancedNetworkPolicies transitEncryption{type}}}}
	oidcIssuerProfile{enabled issuerURL}
	podIdentityProfile{enabled allowNetworkPluginKubenet userAssignedIdentityExceptions{name namespace podLabels{*?}}
		userAssignedIdentities{name namespace bindingSelector provisioningState identity{` + identityFields + `}}}
	privateLinkResources{id name type groupId privateLinkServiceID requiredMembers}
	securityProfile{azureKeyVaultKms{enabled keyId keyVaultNetworkAccess keyVaultResourceId} customCATrustCertificates
		azureDefender{enabled logAnalyticsWorkspaceResourceId}
		defender{logAnalyticsWorkspaceResourceId securityMonitoring{enabled}}
		imageCleaner{enabled intervalHours} imageIntegrity{enabled} nodeRestriction{enabled} workloadIdentity{enabled}
		kubernetesResourceObjectEncryptionProfile{infrastructureEncryption}}
	serviceMeshProfile{mode istio{revisions
		certificateAuthority{plugin{keyVaultId certChainObjectName certObjectName keyObjectName rootCertObjectName}}
		components{proxyRedirectionMechanism ingressGateways{enabled mode}
			egressGateways{enabled name namespace gatewayConfigurationName}}}}
	storageProfile{blobCSIDriver{enabled} diskCSIDriver{enabled version} fileCSIDriver{enabled} snapshotController{enabled}}
	workloadAutoScalerProfile{keda{enabled} verticalPodAutoscaler{enabled addonAutoscaling}}
	nodeProvisioningProfile{mode defaultNodePools}
	aiToolchainOperatorProfile{enabled}
	hostedSystemProfile{enabled}
	safeguardsProfile{level version excludedNamespaces systemExcludedNamespaces}
	schedulerProfile{schedulerInstanceProfiles{upstream{schedulerConfigMode}}}
	` + statusField

const (
	identityFields    = `clientId objectId resourceId`
	dnsOverrideFields = `queryLogging protocol forwardDestination forwardPolicy maxConcurrent cacheDurationInSeconds
		serveStaleDurationInSeconds serveStale`
	// An error's message is free text, which may repeat what was sent.
	statusField = `status{provisioningError{code target}}`
)
