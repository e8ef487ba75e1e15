//go:build go1.21

package godriver

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"reflect"
	"strings"
)

// This file is built in only for a package that imports net/http.
func init() {
	Maker("httptest.NewRecorder", httptest.NewRecorder)
	Maker("handlerThatAccepts", func() http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "accepted", http.StatusAccepted) })
	})
	Maker("handlerThatWrites", func(part string, hundreds uint8) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			io.WriteString(w, part)
			io.WriteString(w, strings.Repeat("0123456789", 10*int(hundreds)))
		})
	})
	extensions = append(extensions, namedValue{name: "Header.Add", value: reflect.ValueOf(func(r *http.Request, key, value string) { r.Header.Add(key, value) })})
	extensions = append(extensions, namedValue{name: "Header.Set", value: reflect.ValueOf(func(r *http.Request, key, value string) { r.Header.Set(key, value) })})
	for _, method := range []string{http.MethodGet, http.MethodPost, http.MethodOptions} {
		method := method
		Maker("request"+method, func(path string) *http.Request { return request(method, path, "", "") })
	}
	Maker("responseWithStatus200Plus", func(more uint16, body string) *http.Response {
		recorder := httptest.NewRecorder()
		recorder.WriteHeader(200 + int(more)%400)
		recorder.WriteString(body)
		return recorder.Result()
	})
	Maker("requestWithQuery", func(path, key, value, more string) *http.Request {
		return request(http.MethodGet, path, more+key+"="+value, "")
	})
	Maker("requestWithBody", func(path, body string) *http.Request { return request(http.MethodPost, path, "", body) })
	Maker("requestWithHeader", func(path, key string, values ...string) *http.Request {
		r := request(http.MethodGet, path, "", "")
		for _, value := range values {
			r.Header.Add(key, value)
		}
		return r
	})
}

// request is one as a server would hand it to a handler.
func request(method, path, query, body string) *http.Request {
	r := httptest.NewRequest(method, "/", strings.NewReader(body))
	r.URL = &url.URL{Path: "/" + strings.TrimPrefix(path, "/"), RawQuery: query}
	r.RequestURI = r.URL.RequestURI()
	return r
}
