//go:build unix

package outfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"sync"
	"syscall"
)

var descriptorFolder = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:/dev|(/proc/\d+)(?:/task/\d+)?)/fd$`)
})

// descriptor reads a name such as /dev/fd/3, and tells whether that is of this process.
func descriptor(path string) (fd int, own, ok bool) {
	folder, name := filepath.Split(path)
	fd, err := strconv.Atoi(name)
	if err != nil {
		return 0, false, false
	}
	folder, _ = filepath.EvalSymlinks(absolute(folder))
	match := descriptorFolder().FindStringSubmatch(folder)
	if match == nil {
		return 0, false, false
	}
	self, _ := filepath.EvalSymlinks("/proc/self")
	return fd, match[1] == "" || match[1] == self, true
}

func isDescriptor(path string) bool {
	_, _, ok := descriptor(path)
	return ok
}

// openDescriptor returns a file that writes where the descriptor at path does. On Linux,
// opening the path would give one with a position of its own, at the start.
func openDescriptor(path string) (*os.File, error) {
	fd, own, _ := descriptor(path)
	if !own {
		return os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	}
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	fd, err := syscall.Dup(fd)
	if err != nil {
		return nil, os.NewSyscallError("dup", err)
	}
	syscall.CloseOnExec(fd)
	return os.NewFile(uintptr(fd), path), nil
}

// mayWrite does not open the file, which would tell those who watch it that it was written.
func mayWrite(path string) bool {
	const writable = 2 // W_OK

	return os.Getuid() != os.Geteuid() || // Access would answer for the wrong user
		!errors.Is(syscall.Access(path, writable), fs.ErrPermission)
}

// reopenFlags keep a link or a pipe that has taken the place of a hidden file from being followed or waited for.
const reopenFlags = syscall.O_NOFOLLOW | syscall.O_NONBLOCK

// descriptorLimit returns how many files this process may have open, or 0 if that is not known.
func descriptorLimit() uint64 {
	var limit syscall.Rlimit
	_ = syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit)
	return uint64(limit.Cur) //nolint:unconvert // it is signed on FreeBSD
}

// A folderID is the same for every spelling of a folder's path.
type folderID struct{ device, inode uint64 }

func identify(folder string) (folderID, error) {
	info, err := os.Stat(folder)
	if err != nil {
		return folderID{}, err
	}
	stat := info.Sys().(*syscall.Stat_t)
	return folderID{uint64(stat.Dev), stat.Ino}, nil //nolint:unconvert // its type differs by system
}

func sameOwner(a, b fs.FileInfo) bool {
	return a.Sys().(*syscall.Stat_t).Uid == b.Sys().(*syscall.Stat_t).Uid
}

// permissionsOf returns a func that gives a file the owner, group, ACL and mode that old, which is at path, has now. What
// it cannot copy, it makes up for by allowing less.
func permissionsOf(path string, old fs.FileInfo) func(*os.File) {
	acl, aclErr := readACL(path)
	return func(file *os.File) {
		mode, group := old.Mode().Perm(), old.Sys().(*syscall.Stat_t).Gid
		info, err := file.Stat()
		sameGroup := err == nil && info.Sys().(*syscall.Stat_t).Gid == group || file.Chown(-1, int(group)) == nil
		if aclErr != nil || acl != nil && !sameGroup || writeACL(file, acl) != nil {
			mode &= 0o700
		} else if !sameGroup {
			common := mode >> 3 & mode & 0o7 // since people move between the group and the others
			mode = mode&0o700 | common<<3 | common
		}
		_ = file.Chmod(mode)                                     // some file systems have no modes
		_ = file.Chown(int(old.Sys().(*syscall.Stat_t).Uid), -1) // which only root may do; last, since the rest takes an owner
	}
}
