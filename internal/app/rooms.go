package app

// RoomsSettings are the flags of rooms.
type RoomsSettings struct{}

// RoomsParts is what other features use of rooms.
type RoomsParts struct{}

func (a *App) addRooms() error { return nil }
