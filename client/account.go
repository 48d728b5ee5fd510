package client

import (
	"context"
	"net/http"
	"net/url"
	"time"
)

// Account is an admin, a moderator or an owner.
type Account struct {
	Name      string    `json:"name"`
	Role      string    `json:"role"`
	CreatedAt time.Time `json:"created_at"`
}

// IssuedKey is an account's new key, which the server shows once.
type IssuedKey struct {
	Key     string  `json:"key"`
	Account Account `json:"account"`
}

const accountsPath = "/admin/api/accounts"

// Accounts lists every account. Like the other calls that manage accounts, it needs an admin key.
func (c *Client) Accounts(ctx context.Context) ([]Account, error) {
	var list struct{ Accounts []Account }
	err := c.Call(ctx, http.MethodGet, accountsPath, nil, &list)
	return list.Accounts, err
}

// AddAccount creates an account with the role admin, moderator or owner.
func (c *Client) AddAccount(ctx context.Context, name, role string) (issued IssuedKey, err error) {
	err = c.Call(ctx, http.MethodPost, accountsPath, map[string]string{"name": name, "role": role}, &issued)
	return issued, err
}

// RotateAccountKey replaces an account's key.
func (c *Client) RotateAccountKey(ctx context.Context, name string) (issued IssuedKey, err error) {
	err = c.Call(ctx, http.MethodPost, accountsPath+"/"+url.PathEscape(name)+"/rotate", nil, &issued)
	return issued, err
}

// RemoveAccount erases an account and all that it owns.
func (c *Client) RemoveAccount(ctx context.Context, name string) error {
	return c.Call(ctx, http.MethodDelete, accountsPath+"/"+url.PathEscape(name), nil, nil)
}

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
