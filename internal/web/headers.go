package web

import (
	"net/http"
	"slices"
)

func setCommonHeaders(h http.Header, r *Request, target *resource) {
	h["Cache-Control"] = []string{"no-store"}
	h["Referrer-Policy"] = []string{"no-referrer"}
	h["X-Content-Type-Options"] = []string{"nosniff"}
	h["X-Frame-Options"] = []string{"DENY"}
	h["Permissions-Policy"] = []string{"camera=(), microphone=(), geolocation=()"}
	h["X-Robots-Tag"] = []string{"noindex, nofollow, noarchive"}
	if o := r.Origin; r.Site.Relay {
		h["Link"] = []string{"<" + o + `/service.json>; rel="service-desc", <` + o + `/protocol>; rel="service-doc", <` +
			o + `/privacy>; rel="privacy-policy", <` + o + `/participation-policy>; rel="terms-of-service"`}
	}
	route := r.Route
	if r.Method == http.MethodOptions && target != nil {
		route = target.route(http.MethodGet)
	}
	if route == nil {
		return
	}
	if route.Indexed && r.URL.RawQuery == "" {
		h["X-Robots-Tag"] = []string{"index, follow"}
	}
	if route.Forms {
		// Under no-referrer a browser sends "Origin: null" with a form.
		h["Referrer-Policy"] = []string{"same-origin"}
	}
	if route.AnyOrigin {
		h["Access-Control-Allow-Origin"] = []string{"*"}
		h["Access-Control-Expose-Headers"] = []string{"Link, Retry-After"}
	} else if origin := r.Header.Get("Origin"); slices.Contains(route.Origins, origin) {
		h["Access-Control-Allow-Origin"] = []string{origin}
		h["Access-Control-Allow-Headers"] = []string{"Authorization, X-FairyStack-Agent-Token"}
		h["Access-Control-Expose-Headers"] = []string{"Retry-After"}
		h.Add("Vary", "Origin")
	}
}

func answerOptions(w http.ResponseWriter, target *resource) {
	h := w.Header()
	h.Set("Allow", "GET, HEAD, OPTIONS")
	if target != nil {
		h.Set("Allow", target.allow())
	}
	if h.Get("Access-Control-Allow-Origin") != "" {
		h.Set("Access-Control-Allow-Methods", "GET, HEAD, OPTIONS")
		h.Set("Access-Control-Max-Age", "86400")
	}
	w.WriteHeader(http.StatusNoContent)
}

// AddLink extends the Link header. It stays one line, as many clients read only the first.
func AddLink(w http.ResponseWriter, url, attributes string) {
	link := "<" + url + ">; " + attributes
	if earlier := w.Header().Get("Link"); earlier != "" {
		link = earlier + ", " + link
	}
	w.Header().Set("Link", link)
}
