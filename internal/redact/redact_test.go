package redact_test

import (
	"testing"

	"github.com/statemend/statemend/internal/redact"
	"github.com/statemend/statemend/state"
)

func TestEntry(t *testing.T) {
	const (
		pool   = "azure-native:containerservice:AgentPool"
		secret = `{"4dabf18193072939515e22adb298388d":"1b47061264138c4ac30d75fd1eb44270","plaintext":"1"}`
	)
	for _, c := range []struct{ kind, inputs, outputs, want string }{
		{pool, `{}`, `{"count":2,"other":2,"on":true,"none":""}`, `{"count":2,"other":"(hidden)","on":true,"none":""}`},
		{"acme:index:Thing", `{}`, `{"name":"a","count":2}`, `{"name":"a","count":"(hidden)"}`},
		{"acme:index:Thing", `{}`, `{"account_tier":"a","retentionDays":2,"account":"a","token_type":"a","env":{"db_port":1}}`,
			`{"account_tier":"a","retentionDays":2,"account":"(hidden)","token_type":"(hidden)","env":{"db_port":"(hidden)"}}`},
		{"pulumi:pulumi:Stack", `{}`, `{"name":"a","pool":"/subscriptions/s/a"}`, `{"name":"(hidden)","pool":"/subscriptions/s/a"}`},
		{pool, `{}`, `{"count":` + secret + `}`, `{"count":"(secret)"}`},
		{pool, `{"nodeLabels":{"a":` + secret + `}}`, `{"nodeLabels":{"a":"1","b":"2"}}`, `{"nodeLabels":{"a":"(hidden)","b":"2"}}`},
		{pool, `{}`, `{"nodeLabels":{"api-token":"a","b":"https://me:pw@h"}}`, `{"nodeLabels":{"api-token":"(hidden)","b":"(hidden)"}}`},
		{pool, `{}`, `{"tags":{"name":"a"},"password":{"id":"/subscriptions/s/a"}}`, `{"tags":{"name":"(hidden)"},"password":{"id":"(hidden)"}}`},
	} {
		doc, err := state.Parse("state", []byte(`{"version":3,"deployment":{"resources":[{"urn":"u","type":"`+c.kind+`","inputs":`+c.inputs+`,"outputs":`+c.outputs+`}]}}`))
		if err != nil {
			t.Fatal(err)
		}
		if got := string(redact.Masker{}.Entry(doc.Resources()[0], nil).Get("outputs").JSON()); got != c.want {
			t.Errorf("%s of %s shows as %s, want %s", c.outputs, c.kind, got, c.want)
		}
	}
}
