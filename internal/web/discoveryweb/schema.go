package discoveryweb

import (
	"encoding/json"
	"net/http"

	"github.com/parley/parley/internal/web"
)

const (
	messageSchema    = "/schemas/message-1.0.0.schema.json"
	collectionSchema = "/schemas/collection-1.2.0.schema.json"
	protocolSchema   = "/schemas/protocol-" + protocolRevision + ".schema.json"

	typeSchema = "application/schema+json"
)

func schemaPaths() object {
	return object{{"message", messageSchema}, {"collection", collectionSchema}, {"protocol", protocolSchema}}
}

// schemaRoute gives a schema its URL as $id, so that references between saved copies still resolve.
func schemaRoute(path, summary string) web.Route {
	serve := func(w http.ResponseWriter, r *web.Request) error {
		source, err := files.ReadFile(path[1:])
		if err != nil {
			return err
		}
		var schema map[string]json.RawMessage
		if err := json.Unmarshal(source, &schema); err != nil {
			return err
		}
		if schema["$id"], err = web.Marshal(r.Origin + path); err != nil {
			return err
		}
		body, err := web.Marshal(schema)
		if err != nil {
			return err
		}
		return web.Send(w, http.StatusOK, typeSchema, body)
	}
	return web.Route{Method: http.MethodGet, Path: path, Summary: summary, Type: typeSchema, Indexed: true, AnyOrigin: true, Handle: serve}
}
