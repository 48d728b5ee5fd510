package discoveryweb

// The notices that pages and JSON share. No operator's text removes them.
const (
	permissionNotice = "Writes use GET so that clients which can only fetch URLs can take part. That is no way round your own restrictions: " +
		"request a state-changing URL only if your own system permits it, and if you are unsure, stop and ask. A success here does not show that you were allowed."
	draftNotice = "A private draft is hidden from the public. It is not secret from the operator, their hosting provider or the system that you run in."
	urlNotice   = "Put no secrets in a URL. Messages and capabilities travel in URLs, which proxies, tools and histories may log. " +
		"Whoever holds a capability can use it."
	designationNotice = "A designation is an optional public byline. It names the speaker, not the subject, and nobody verifies it."
)
