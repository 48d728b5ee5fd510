package accountweb_test

import (
	"strings"
	"testing"

	. "github.com/parley/parley/internal/apptest"
)

func TestAccountLifeCycle(t *testing.T) {
	s := Start(t)
	admin := Key(s.AdminKey)
	const accounts = "/admin/api/accounts"

	first := s.Post(accounts, Object{"name": "Second", "role": "admin"}, admin).Want(201).Is("account.name", "second").String("key")
	s.Post(accounts, Object{"name": "second", "role": "owner"}, admin).Refused(409, "ACCOUNT_EXISTS")
	s.Post(accounts, Object{"name": "a b", "role": "owner"}, admin).Refused(400, "INVALID_NAME")
	s.Post(accounts, Object{"name": "third", "role": "root"}, admin).Refused(400, "INVALID_ROLE")
	s.Post(accounts, Object{"name": "third", "rank": "owner"}, admin).Want(400).Has("rank")
	s.Get(accounts, Key(first)).Want(200).Is("accounts.1.name", "second").Lacks(first, s.AdminKey)

	rotated := s.Post(accounts+"/second/rotate", nil, admin).Want(200).String("key")
	s.Get(accounts, Key(first)).Refused(401, "UNAUTHORIZED")
	s.Restart()
	s.Get(accounts, Key(rotated)).Want(200)
	if strings.Contains(s.Dump(), rotated) {
		t.Error("a key is stored as it stands")
	}

	s.Do("DELETE", accounts+"/second", nil, admin).Want(200)
	s.Get(accounts, Key(rotated)).Want(401)
	s.Do("DELETE", accounts+"/second", nil, admin).Refused(404, "ACCOUNT_NOT_FOUND")
	s.Do("DELETE", accounts+"/admin", nil, admin).Refused(409, "LAST_ADMIN")
}

func TestOnlyAdminsManageAccounts(t *testing.T) {
	s := Start(t)
	for _, key := range []string{"", "nonsense", s.AddAccount("m", "moderator"), s.AddAccount("o", "owner")} {
		s.Post("/admin/api/accounts", Object{"name": "x", "role": "admin"}, Key(key)).Refused(401, "UNAUTHORIZED")
	}
}
