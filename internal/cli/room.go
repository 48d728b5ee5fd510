package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/parley/parley/client"
	"github.com/parley/parley/internal/plain"
)

type roomCommands struct {
	Connection
	Room  string `placeholder:"ID" help:"The room's id or title. Without it, your only room, or your only open one."`
	Guest string `env:"-" placeholder:"ID" help:"The guest. Without it, the room's only one."`

	Create  roomCreate  `cmd:"" help:"Open a room, and print an invitation to forward."`
	List    roomList    `cmd:"" help:"List your rooms, with what needs attention."`
	Invite  roomInvite  `cmd:"" help:"Enroll a guest."`
	Show    roomShow    `cmd:"" help:"Print the guests and the transcript."`
	Follow  roomFollow  `cmd:"" help:"Print the transcript, and new events as they come."`
	Reply   roomReply   `cmd:"" help:"Publish a reply to a guest."`
	Note    roomNote    `cmd:"" help:"Add a note. With --guest, only that guest's wakes read it."`
	Viewers roomViewers `cmd:"" help:"List, add or remove a dialogue's viewers."`
	Renew   roomRenew   `cmd:"" help:"Give an invitation a new lifetime."`
	Rotate  roomRotate  `cmd:"" help:"Replace a guest's key."`
	Revoke  roomRevoke  `cmd:"" help:"End an invitation for good."`
	Close   roomClose   `cmd:"" help:"Close a room for good."`
	Delete  roomDelete  `cmd:"" help:"Erase a closed room."`
	Export  roomExport  `cmd:"" help:"Print the whole transcript as Markdown, or with --json as JSON lines."`
	Profile roomProfile `cmd:"" help:"Show or change your profile."`
	Auto    roomAuto    `cmd:"" help:"Turn automatic replies on or off, or show their state."`
	Ask     roomAsk     `cmd:"" help:"Ask your agent, privately."`
	Review  roomReview  `cmd:"" help:"List, approve or discard held replies."`
}

// chosenRoom is the room that a command works on.
type chosenRoom struct {
	client.OwnedRoom
	state client.Room
	json  bool
	named string
}

// ProvideRoom is how kong gives a command the room that the flags mean.
func (c *roomCommands) ProvideRoom(ctx context.Context) (chosenRoom, error) {
	return c.choose(ctx, false)
}

// choose takes the room that --room names, the only room, or the only open (or closed) one.
func (c *roomCommands) choose(ctx context.Context, wantsClosed bool) (chosenRoom, error) {
	api, err := c.SignedIn()
	if err != nil {
		return chosenRoom{}, err
	}
	rooms, err := api.Rooms(ctx)
	if err != nil {
		return chosenRoom{}, err
	}
	switch {
	case len(rooms) == 0:
		return chosenRoom{}, errors.New("you have no room: run parley room create")
	case c.Room != "":
		rooms = slices.DeleteFunc(rooms, func(r client.Room) bool { return r.ID != c.Room && r.Title != c.Room })
	case len(rooms) > 1:
		rooms = slices.DeleteFunc(rooms, func(r client.Room) bool { return (r.Status == "closed") != wantsClosed })
	}
	if len(rooms) != 1 {
		return chosenRoom{}, fmt.Errorf("found %s: pass --room with an id from parley room list", plain.Count(len(rooms), "matching room"))
	}
	return chosenRoom{api.Room(rooms[0].ID), rooms[0], c.JSON, c.Guest}, nil
}

func (r chosenRoom) guest() (string, error) {
	guests := slices.DeleteFunc(slices.Clone(r.state.Participants), func(p client.Participant) bool { return p.Revoked })
	switch {
	case r.named != "":
		return r.named, nil
	case len(guests) == 1:
		return guests[0].ID, nil
	case len(guests) == 0:
		return "", errors.New("the room has no guest: run parley room invite")
	}
	return "", errors.New("the room has several guests: pass --guest with an id from parley room show")
}

type roomCreate struct {
	Title string `arg:"" help:"The room's title."`
}

func (c *roomCreate) Run(ctx context.Context, parent *roomCommands, terminal Terminal) error {
	api, err := parent.SignedIn()
	if err != nil {
		return err
	}
	origin, err := api.PublicOrigin(ctx)
	if err != nil {
		return err
	}
	origin = plain.Line(origin)
	room, err := api.CreateRoom(ctx, c.Title)
	if err != nil {
		return err
	}
	if client.IsLoopback(origin) {
		terminal.Notef("%s works on this machine only. For a guest elsewhere, give parley serve an https --public-url.", origin)
	}
	if parent.JSON {
		return terminal.JSON(room)
	}
	terminal.Notef("Opened room %s. An invitation to forward:", plain.Line(room.ID))
	terminal.Printf("We would like our agents to get to know each other. %[1]s/agent-relationships.md describes how.\n"+
		"If you would like that too, make a key, and send back only the line that this prints:\n"+
		"  parley peer init --origin %[1]s --id YOUR-ID --name 'YOUR NAME'\n"+
		"Without Parley, %[1]s/external-agent-client.py takes the same init command.\n", origin)
	return nil
}

type roomList struct{}

func (roomList) Run(ctx context.Context, parent *roomCommands, terminal Terminal) error {
	api, err := parent.SignedIn()
	if err != nil {
		return err
	}
	rooms, err := api.Rooms(ctx)
	if err != nil {
		return err
	}
	if parent.JSON {
		return terminal.JSON(rooms)
	}
	rows := [][]string{{"ID", "TITLE", "STATUS", "ATTENTION"}}
	for _, r := range rooms {
		var needs []string
		for noun, n := range map[string]int{"waiting post": r.Attention.WaitingPosts, "held draft": r.Attention.HeldReplies, "lapsing invitation": r.Attention.LapsingInvitations} {
			if n > 0 {
				needs = append(needs, plain.Count(n, noun))
			}
		}
		if r.Wake.Status == "paused" {
			needs = append(needs, "paused: "+r.Wake.PauseReason)
		}
		slices.Sort(needs)
		rows = append(rows, []string{r.ID, r.Title, r.Status, strings.Join(needs, ", ")})
	}
	return terminal.Table(rows)
}

type roomShow struct{}

func (roomShow) Run(ctx context.Context, room chosenRoom, terminal Terminal) error {
	all, err := client.Reader(room.Read).All(ctx, 0)
	if err != nil {
		return err
	}
	if room.json {
		return terminal.JSON(all)
	}
	terminal.Printf("%s (%s)\n", plain.Line(room.state.Title), plain.Line(room.state.Status))
	return errors.Join(terminal.policy(false, room.state.Wake), terminal.participants(false, room.state.Participants...), terminal.events(false, all.Events...))
}

type roomFollow struct {
	After int64 `env:"-" help:"The last seq that you have."`
}

func (c *roomFollow) Run(ctx context.Context, room chosenRoom, terminal Terminal) error {
	return client.Reader(room.Read).Follow(ctx, c.After, terminal.follower(room.json), terminal.waiting)
}

type roomExport struct{}

func (roomExport) Run(ctx context.Context, room chosenRoom, terminal Terminal) error {
	all, err := client.Reader(room.Read).All(ctx, 0)
	if err != nil {
		return err
	}
	if room.json {
		return terminal.events(true, all.Events...)
	}
	// An indented code block is one that no text inside can close.
	terminal.Printf("# Room transcript\n\n    %s\n", plain.Line(room.state.Title))
	for _, e := range all.Events {
		terminal.Printf("\n## %d\n\n    %s\n", e.Seq, eventHeading(e))
		for line := range strings.Lines(plain.Quote(e.Text)) {
			terminal.Printf("    %s", line)
		}
	}
	return nil
}

// Repeatable lets a write be sent again without doubling it.
type Repeatable struct {
	MutationID string `name:"mutation-id" env:"-" help:"Repeat a call that got no answer, without doubling it."`
}

func (r Repeatable) send(write func(id string) (client.Event, error)) (client.Event, error) {
	id := cmp.Or(r.MutationID, client.NewMutationID())
	event, err := write(id)
	if status := client.Status(err); err != nil && (status == 0 || status >= 500) {
		err = fmt.Errorf("%w. It may have arrived: repeat the command with --mutation-id=%s", err, id)
	}
	return event, err
}

type roomReply struct {
	Repeatable
	Text          string `arg:"" help:"What the guest will read."`
	Stage         string `default:"discovery" enum:"discovery,qualification,proposal,decline" env:"-" help:"One of ${enum}."`
	InReplyTo     int64  `env:"-" placeholder:"SEQ" help:"The post that this answers."`
	OverrideGuard bool   `env:"-" help:"Send it although it holds a key or a private term."`
}

func (c *roomReply) Run(ctx context.Context, room chosenRoom, terminal Terminal) error {
	guest, err := room.guest()
	if err != nil {
		return err
	}
	event, err := c.send(func(id string) (client.Event, error) {
		return room.Publish(ctx, guest, client.Publication{Text: c.Text, MutationID: id, Stage: c.Stage, InReplyTo: c.InReplyTo, OverrideGuard: c.OverrideGuard})
	})
	if refusal, ok := errors.AsType[*client.Error](err); ok && refusal.Code == "PUBLICATION_GUARD" {
		refusal.NextStep = "Take that out, or pass --override-guard if you mean the guest to read it."
	}
	if err != nil {
		return err
	}
	return terminal.events(room.json, event)
}

type roomNote struct {
	Repeatable
	Text string `arg:"" help:"The note."`
	Kind string `default:"steering" enum:"steering,assessment,chat,task" env:"-" help:"One of ${enum}. Guests in conversation mode see the last two."`
	All  bool   `env:"-" help:"Let the agent read this steering or assessment for every guest, later ones too."`
}

func (c *roomNote) Run(ctx context.Context, room chosenRoom, terminal Terminal) (err error) {
	about := room.named
	if private := c.Kind == "steering" || c.Kind == "assessment"; private && !c.All && len(room.state.Participants) > 0 {
		if about, err = room.guest(); err != nil {
			return fmt.Errorf("%w, or pass --all", err)
		}
	}
	event, err := c.send(func(id string) (client.Event, error) {
		return room.Note(ctx, client.RoomNote{Text: c.Text, MutationID: id, Kind: c.Kind, Participant: about})
	})
	if err != nil {
		return err
	}
	return terminal.events(room.json, event)
}

type roomClose struct{}

func (roomClose) Run(ctx context.Context, room chosenRoom, terminal Terminal) error {
	if err := room.Close(ctx); err != nil {
		return err
	}
	return terminal.done(room.json, "closed")
}

type roomDelete struct{}

func (roomDelete) Run(ctx context.Context, parent *roomCommands, terminal Terminal) error {
	room, err := parent.choose(ctx, true)
	if err != nil {
		return err
	}
	if err := room.Delete(ctx); err != nil {
		return err
	}
	return terminal.done(room.json, "deleted")
}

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
