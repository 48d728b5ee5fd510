// Package accountweb serves account management to admins.
package accountweb

import (
	"net/http"

	"github.com/parley/parley/internal/account"
	"github.com/parley/parley/internal/plain"
	"github.com/parley/parley/internal/web"
)

const maxBody = 4096

type handler struct{ accounts *account.Service }

type accountView struct {
	Name      string       `json:"name"`
	Role      account.Role `json:"role"`
	CreatedAt string       `json:"created_at"`
}

type addRequest struct {
	Name string       `json:"name"`
	Role account.Role `json:"role"`
}

type listView struct {
	Accounts []accountView `json:"accounts"`
}

type keyView struct {
	Key     string      `json:"key"`
	Account accountView `json:"account"`
}

type removedView struct {
	Removed bool `json:"removed"`
}

// Routes declares the account routes.
func Routes(accounts *account.Service) []web.Route {
	h := handler{accounts}
	return []web.Route{
		{Method: http.MethodGet, Path: "/admin/api/accounts", Access: web.Admin, Summary: "List the accounts.", Result: listView{}, Handle: h.list},
		{
			Method: http.MethodPost, Path: "/admin/api/accounts", Access: web.Admin, Writes: true, Summary: "Add an account. Its key is shown once.",
			Body: addRequest{}, Result: keyView{}, Status: []int{201}, Errors: []int{409}, Handle: h.add,
		},
		{
			Method: http.MethodPost, Path: "/admin/api/accounts/{name}/rotate", Access: web.Admin, Writes: true, Summary: "Replace an account's key.",
			Result: keyView{}, Errors: []int{404}, Handle: h.rotate,
		},
		{
			Method: http.MethodDelete, Path: "/admin/api/accounts/{name}", Access: web.Admin, Writes: true, Summary: "Remove an account and all that it owns.",
			Result: removedView{}, Errors: []int{404, 409}, Handle: h.remove,
		},
	}
}

func newAccountView(a account.Account) accountView {
	return accountView{Name: a.Name, Role: a.Role, CreatedAt: plain.Timestamp(a.CreatedAt)}
}

func (h handler) list(w http.ResponseWriter, r *web.Request) error {
	all, err := h.accounts.List(r.Context())
	if err != nil {
		return err
	}
	view := listView{Accounts: make([]accountView, len(all))}
	for i, a := range all {
		view.Accounts[i] = newAccountView(a)
	}
	return web.Respond(w, r, http.StatusOK, view)
}

func (h handler) add(w http.ResponseWriter, r *web.Request) error {
	var body addRequest
	if err := r.DecodeJSON(&body, maxBody); err != nil {
		return err
	}
	added, key, err := h.accounts.Add(r.Context(), body.Name, body.Role)
	if err != nil {
		return err
	}
	return web.Respond(w, r, http.StatusCreated, keyView{key, newAccountView(added)})
}

func (h handler) rotate(w http.ResponseWriter, r *web.Request) error {
	rotated, key, err := h.accounts.Rotate(r.Context(), r.PathValue("name"))
	if err != nil {
		return err
	}
	return web.Respond(w, r, http.StatusOK, keyView{key, newAccountView(rotated)})
}

func (h handler) remove(w http.ResponseWriter, r *web.Request) error {
	if err := h.accounts.Remove(r.Context(), r.PathValue("name")); err != nil {
		return err
	}
	return web.Respond(w, r, http.StatusOK, removedView{true})
}
