package rf_test

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/transduce/transduce/internal/testkit"
	"github.com/transduce/transduce/rf"
)

// ranApart runs the test in a new process, unless this is that one. A limit on the size of
// files would otherwise apply to the log that go test keeps.
func ranApart(t *testing.T) bool {
	if os.Getenv("TRANSDUCE_APART") != "" {
		return false
	}
	t.Setenv("TRANSDUCE_APART", "1")
	if out, err := exec.Command(testkit.Must(os.Executable()), "-test.run=^"+t.Name()+"$").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return true
}

// withRoomFor makes a write past the given size of file fail, as it does on a full disk.
func withRoomFor(t *testing.T, size int, f func() error) error {
	var old syscall.Rlimit
	testkit.NoError(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &old))
	testkit.NoError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: uint64(size), Max: old.Max}))
	defer func() { testkit.NoError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &old)) }()
	return f()
}

func TestNoFileIsReplacedIfTheLastByteOfOneDoesNotFit(t *testing.T) {
	if ranApart(t) {
		return
	}
	values := append([]int{0}, slices.Repeat([]int{1}, 300)...)
	short := func(write func(io.Writer) counter) func(io.Writer) counter {
		return func(w io.Writer) counter { return routes(write(w), rf.Count[int]()) }
	}
	plain := rf.WriteJSONLines[int]
	for _, tc := range []struct {
		name  string
		write func(io.Writer) counter
	}{{"b", plain}, {"b.gz", plain}, {"b", deflating(plain)}, {"b.gz", deflating(plain)}} {
		a, b := testkit.File(t, "a", "old"), testkit.File(t, tc.name, "old")
		small, large := rf.ToFile(a, short(deflating(plain))), rf.ToFile(b, tc.write)
		for _, r := range []counter{
			pair(small, large),
			routes(small, large),
			routes(ending(small, func(bool) error { return nil }), large),
			rf.ToFile(b, func(w io.Writer) counter { return pair(small, tc.write(w)) }),
		} {
			testkit.NoError(t, runOn(r, values...))
			room := len(content(b)) - 1
			testkit.Equal(t, len(content(a)) <= room, true)
			testkit.Rewrite(t, a, "old")
			testkit.Rewrite(t, b, "old")
			testkit.Is(t, withRoomFor(t, room, func() error { return runOn(r, values...) }), syscall.EFBIG, "writing "+b)
			testkit.Equal(t, content(a)+content(b), "oldold")
			testkit.Equal(t, append(names(t, filepath.Dir(a)), names(t, filepath.Dir(b))...), []string{"a", tc.name})
		}
	}
}

func TestAFullDiskRollsBackATransaction(t *testing.T) {
	if ranApart(t) {
		return
	}
	dir := t.TempDir()
	var oks []bool
	tx := func(r counter) counter { return ending(r, func(ok bool) error { oks = append(oks, ok); return nil }) }
	for _, r := range []counter{
		pair(tx(rf.Count[int]()), jsonTo(dir+"/a.gz")),
		rf.ToFile(dir+"/a", func(w io.Writer) counter { return tx(rf.WriteJSONLines[int](w)) }),
	} {
		testkit.Is(t, withRoomFor(t, 12, func() error { return runOn(r, 1e6, 2e6) }), syscall.EFBIG)
	}
	testkit.Equal(t, oks, []bool{false, false})
}

func TestADescriptorIsWrittenWhereItStands(t *testing.T) {
	path := testkit.File(t, "log", "")
	file := testkit.Must(os.OpenFile(path, os.O_WRONLY, 0))
	name := fmt.Sprint("/dev/fd/", file.Fd())
	link := filepath.Join(t.TempDir(), "link")
	testkit.NoError(t, os.Symlink(name, link))
	for i, name := range []string{name, link, fmt.Sprint("/proc/self/fd/", file.Fd())} {
		testkit.Must(file.WriteString("<"))
		testkit.NoError(t, runOn(jsonTo(name), i))
		testkit.Must(file.WriteString(">"))
	}
	testkit.Says(t, runOn(pair(jsonTo(path), jsonTo(name))), "same file")
	testkit.NoError(t, file.Close())
	testkit.Equal(t, content(path), "<0\n><1\n><2\n>")
	testkit.Equal(t, testkit.Holding(path), 0)
}

const stranger = 54321 // a user and a group that nobody has

func groupAndMode(path string) string {
	info := testkit.Must(os.Stat(path))
	return fmt.Sprintf("%d %o", info.Sys().(*syscall.Stat_t).Gid, info.Mode())
}

func TestAReplacedFileKeepsItsGroup(t *testing.T) {
	path := testkit.File(t, "out", "old")
	if err := errors.Join(os.Chown(path, -1, stranger), os.Chmod(path, 0o640)); err != nil {
		t.Skip(err)
	}
	testkit.NoError(t, runOn(jsonTo(path), 1))
	testkit.Equal(t, groupAndMode(path), "54321 640")
}

func TestAGroupThatCannotBeKeptGivesNobodyMore(t *testing.T) {
	t.Chdir(t.TempDir())
	for mode, want := range map[fs.FileMode]string{0o640: " 600", 0o664: " 644", 0o604: " 600"} {
		testkit.Rewrite(t, "out", "old")
		if err := errors.Join(os.Chown(".", stranger, -1), os.Chown("out", stranger, stranger), os.Chmod("out", mode)); err != nil {
			t.Skip(err)
		}
		testkit.NoError(t, syscall.Seteuid(stranger))
		err := runOn(jsonTo("out"), 1)
		testkit.NoError(t, errors.Join(syscall.Seteuid(0), err))
		testkit.Equal(t, groupAndMode("out"), fmt.Sprint(os.Getegid())+want)
	}
}

func TestAnotherUsersFileIsRefused(t *testing.T) {
	t.Chdir(t.TempDir())
	testkit.Rewrite(t, "out", "old")
	if err := errors.Join(os.Chown(".", stranger, -1), os.Chmod("out", 0o644)); err != nil {
		t.Skip(err)
	}
	testkit.NoError(t, syscall.Setresuid(stranger, stranger, 0))
	err := runOn(jsonTo("out"), 1)
	testkit.NoError(t, syscall.Setresuid(0, 0, 0))
	testkit.Is(t, err, fs.ErrPermission, "read-only")
}

func TestAReplacedFileKeepsItsACLAndGainsNone(t *testing.T) {
	// The owner and one other user may read and write, and the group may not.
	acl := binary.LittleEndian.AppendUint32(nil, 2)
	for _, entry := range []struct {
		Tag, Rights uint16
		ID          int32
	}{{0x01, 6, -1}, {0x02, 6, stranger}, {0x04, 0, -1}, {0x10, 6, -1}, {0x20, 0, -1}} {
		acl = testkit.Must(binary.Append(acl, binary.LittleEndian, entry))
	}
	const access = "system.posix_acl_access"
	with, without := testkit.File(t, "with", "old"), testkit.File(t, "without", "old")
	if err := errors.Join(syscall.Setxattr(with, access, acl, 0), os.Chmod(without, 0o640),
		syscall.Setxattr(filepath.Dir(without), "system.posix_acl_default", acl, 0)); err != nil {
		t.Skip(err)
	}
	testkit.NoError(t, runOn(pair(jsonTo(with), jsonTo(without)), 1))
	got := make([]byte, 100)
	testkit.Equal(t, got[:testkit.Must(syscall.Getxattr(with, access, got))], acl)
	testkit.Is(t, testkit.Err(syscall.Getxattr(without, access, got)), syscall.ENODATA)
	testkit.Equal(t, strings.Fields(groupAndMode(without))[1], "640")
}

func TestRootLeavesAFileToItsOwner(t *testing.T) {
	path := testkit.File(t, "out", "old")
	if err := os.Chown(path, 1234, 5678); err != nil {
		t.Skip(err)
	}
	testkit.NoError(t, runOn(jsonTo(path), 1))
	info := testkit.Must(os.Stat(path))
	owner := info.Sys().(*syscall.Stat_t)
	testkit.Equal(t, []uint32{owner.Uid, owner.Gid, uint32(info.Mode())}, []uint32{1234, 5678, 0o600})
	testkit.Equal(t, content(path), "1\n")
}
