package faults_test

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sys/unix"

	"github.com/parley/parley/internal/apptest"
)

var ownMounts = flag.Bool("own-mounts", false, "set by the disk test when it runs itself in a mount namespace")

// TestAFullDisk runs itself again in a mount namespace, to fill a small tmpfs that nothing else can see.
// Where the system allows none, a limit on file size stands in, on SQLite.
func TestAFullDisk(t *testing.T) {
	if *ownMounts {
		fillATmpfs(t)
		return
	}
	t.Parallel()
	again := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.run=^TestAFullDisk$", "-own-mounts",
		"-binary="+*binary, fmt.Sprint("-seed=", *seed), fmt.Sprint("-long=", *long))
	again.SysProcAttr = &syscall.SysProcAttr{Unshareflags: unix.CLONE_NEWNS, Pdeathsig: unix.SIGKILL}
	if uid, gid := os.Getuid(), os.Getgid(); uid != 0 {
		again.SysProcAttr.Cloneflags, again.SysProcAttr.AmbientCaps = unix.CLONE_NEWUSER, []uintptr{unix.CAP_SYS_ADMIN}
		again.SysProcAttr.UidMappings = []syscall.SysProcIDMap{{ContainerID: uid, HostID: uid, Size: 1}}
		again.SysProcAttr.GidMappings = []syscall.SysProcIDMap{{ContainerID: gid, HostID: gid, Size: 1}}
	}
	out, err := again.CombinedOutput()
	switch {
	case again.ProcessState == nil || strings.Contains(string(out), "--- SKIP"):
		t.Logf("limiting the size of files, since a tmpfs cannot be used: %v %s", err, strings.ReplaceAll(string(out), "--- SKIP", ""))
		limitFileSize(t)
	case err != nil:
		t.Fatalf("%v\n%s", err, out)
	default:
		t.Logf("on a tmpfs:\n%s", out)
	}
}

func fillATmpfs(t *testing.T) {
	disk, err := os.MkdirTemp("", "parley-disk-") // the postgres user cannot enter t.TempDir
	must(t, err)
	t.Cleanup(func() { must(t, os.Remove(disk)) })
	if err := unix.Mount("tmpfs", disk, "tmpfs", 0, "size=96m"); err != nil {
		t.Skip(err)
	}
	t.Cleanup(func() { must(t, unix.Unmount(disk, unix.MNT_DETACH)) })
	config := configure(t)
	if os.Getenv("PARLEY_TEST_DATABASE") == "" {
		config.Data = disk
	} else {
		config.Flags = append(config.Flags, "--database", databaseOn(t, disk))
	}
	ballast := filepath.Join(disk, "ballast")
	loadThroughAFullDisk(startLoad(t, config), func() {
		file, err := os.OpenFile(ballast, os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
		must(t, err)
		defer file.Close()
		for block := make([]byte, 1<<20); err == nil; {
			_, err = file.Write(block)
		}
		if !errors.Is(err, unix.ENOSPC) {
			t.Fatal(err)
		}
	}, func() { must(t, os.Remove(ballast)) })
}

// databaseOn keeps tables on the disk. The write-ahead log stays elsewhere: PostgreSQL stops when that is full.
func databaseOn(t *testing.T, disk string) (url string) {
	cluster := ownCluster(t)
	conn, err := pgx.Connect(t.Context(), cluster.URL)
	must(t, err)
	defer conn.Close(t.Context())
	var folder string
	var owner unix.Stat_t
	must(t, conn.QueryRow(t.Context(), "SHOW data_directory").Scan(&folder))
	must(t, unix.Stat(folder, &owner))
	must(t, os.Chown(disk, int(owner.Uid), int(owner.Gid)))
	_, err = conn.Exec(t.Context(), "CREATE TABLESPACE small LOCATION '"+disk+"'")
	must(t, err)
	return cluster.URL + "&default_tablespace=small"
}

func limitFileSize(t *testing.T) {
	l := startLoad(t, configure(t, "--database="))
	var usual unix.Rlimit
	must(t, unix.Getrlimit(unix.RLIMIT_FSIZE, &usual))
	limit := func(bytes uint64) func() {
		return func() {
			must(t, unix.Prlimit(l.PID(), unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: bytes, Max: usual.Max}, nil))
		}
	}
	loadThroughAFullDisk(l, limit(1), limit(usual.Cur))
}

func loadThroughAFullDisk(l *load, fill, free func()) {
	t, random, r := l.t, dice(0), l.openRoom()
	l.say(r)
	for range times(2, 10) {
		l.advance(100 + random.IntN(400))
		// Writes go on until the room inside the database's own files is gone too.
		before := l.refusals()["STORAGE_FULL"]
		apptest.Eventually(t, "writes are refused", func() bool { fill(); return l.refusals()["STORAGE_FULL"] >= before+30 })
		for _, read := range []request{
			get("/poll"), get("/commons"), get("/message/" + l.root), get("/search?q=root"), get("/feed.atom"), get("/brief.txt"),
			r.read(0, 0), get(r.path).as(l.admin), get("/admin/api/messages").as(l.admin),
		} {
			l.served(read)
		}
		time.Sleep(time.Duration(random.IntN(200)) * time.Millisecond)
		free()
	}
	l.publishAlone("There is room again.", "")
	codes := l.refusals()
	if delete(codes, "OVERLOADED"); len(codes) != 1 || l.unanswered.Load() > 0 { // a busy machine may overload
		t.Errorf("every failure should be STORAGE_FULL, but %d had no answer, and the others were %v", l.unanswered.Load(), codes)
	}
	// What is checked must come from the files, and not from the memory of a server that has seen writes fail.
	must(t, l.Restart())
	l.verify()
}
