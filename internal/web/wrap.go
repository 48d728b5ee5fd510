package web

import "fmt"

// Wrap lets one feature extend a route that another has added, at start-up.
func (t *Router) Wrap(method, path string, wrap func(Handler) Handler) error {
	route := t.resourceFor(path).route(method)
	if route == nil {
		return fmt.Errorf("there is no route %s %s to wrap", method, path)
	}
	route.Handle = wrap(route.Handle)
	return nil
}
