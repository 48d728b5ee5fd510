package client

import (
	"context"
	"net/http"
)

// SignInLink signs one browser in, once, as the account that asked for it.
type SignInLink struct {
	URL       string `json:"url"`
	ExpiresIn int    `json:"expires_in_seconds"`
}

// NewSignInLink issues a one-time link to the console. It needs an account key.
func (c *Client) NewSignInLink(ctx context.Context) (link SignInLink, err error) {
	err = c.Call(ctx, http.MethodPost, "/api/sign-in/links", nil, &link)
	return link, err
}
