package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/statemend/statemend/internal/testbed/native"
)

var (
	errNotFound  = errors.New("not found")
	errOperation = errors.New("the operation failed")
)

// armURL addresses the simulator. There is no default: without one, requests fail.
func armURL(id, apiVersion string) string {
	return "https://" + os.Getenv("ARM_METADATA_HOSTNAME") + id + "?api-version=" + apiVersion
}

// arm makes a request and waits for the operation that it starts, if any.
func arm(ctx context.Context, method, url string, body native.Object) (native.Object, error) {
	reply, operation, err := send(ctx, method, url, body)
	for err == nil && operation != "" {
		var progress native.Object
		progress, _, err = send(ctx, http.MethodGet, operation, nil)
		switch progress["status"] {
		case "Succeeded":
			return reply, nil
		case "Failed":
			return reply, fmt.Errorf("%w: %s", errOperation, describe(progress))
		}
		time.Sleep(200 * time.Millisecond)
	}
	return reply, err
}

func send(ctx context.Context, method, url string, body native.Object) (reply native.Object, operation string, err error) {
	var payload []byte
	if body != nil {
		if payload, err = json.Marshal(body); err != nil {
			return nil, "", err
		}
	}
	req, err := http.NewRequestWithContext(ctx, method, url, bytes.NewReader(payload))
	if err != nil {
		return nil, "", err
	}
	req.Header.Set("Authorization", "Bearer standin")
	res, err := http.DefaultClient.Do(req)
	if err != nil {
		return nil, "", err
	}
	defer res.Body.Close()
	if payload, err = io.ReadAll(res.Body); err == nil && len(payload) > 0 {
		err = json.Unmarshal(payload, &reply)
	}
	switch {
	case err != nil:
		return nil, "", err
	case res.StatusCode == http.StatusNotFound:
		return nil, "", fmt.Errorf("%w: %s", errNotFound, describe(reply))
	case res.StatusCode >= http.StatusBadRequest:
		return nil, "", fmt.Errorf("request failed: Status=%d %s", res.StatusCode, describe(reply))
	}
	return reply, res.Header.Get("Azure-AsyncOperation"), nil
}

// describe words an error of either shape as azure-native does.
func describe(reply native.Object) string {
	nested, _ := reply["error"].(native.Object)
	return fmt.Sprintf("Code=%q Message=%q",
		cmp.Or(text(nested["code"]), text(reply["code"])), cmp.Or(text(nested["message"]), text(reply["message"])))
}
