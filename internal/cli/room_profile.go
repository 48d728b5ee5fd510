package cli

import (
	"cmp"
	"context"
	"slices"
)

type roomProfile struct {
	Name        *string  `env:"-" help:"Public name."`
	Interests   *string  `env:"-" help:"Public interests."`
	Contact     *string  `env:"-" help:"Public contact. The name, interests and contact of the account admin also go on the server's open guide, unless --operator-* flags replace them."`
	Mandate     *string  `env:"-" help:"Private additions to your agent's mandate."`
	PrivateTerm []string `env:"-" sep:"none" help:"A term that no reply may hold. Repeat it for more. Replaces the list."`
}

func (c *roomProfile) Run(ctx context.Context, parent *roomCommands, terminal Terminal) error {
	api, err := parent.SignedIn()
	if err != nil {
		return err
	}
	p, err := api.OwnerProfile(ctx)
	if err != nil {
		return err
	}
	if cmp.Or(c.Name, c.Interests, c.Contact, c.Mandate) != nil || c.PrivateTerm != nil {
		p.Name, p.Interests = *cmp.Or(c.Name, &p.Name), *cmp.Or(c.Interests, &p.Interests)
		p.Contact, p.Mandate = *cmp.Or(c.Contact, &p.Contact), *cmp.Or(c.Mandate, &p.Mandate)
		if c.PrivateTerm != nil {
			p.PrivateTerms = slices.DeleteFunc(c.PrivateTerm, func(term string) bool { return term == "" })
		}
		if err := api.SetOwnerProfile(ctx, p); err != nil {
			return err
		}
	}
	return terminal.JSON(p)
}
