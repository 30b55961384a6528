package outfile

import (
	"os"
	"strconv"
	"syscall"
)

const aclAttribute = "system.posix_acl_access"

// readACL returns the access control list of the file at path, or nil if it has none.
func readACL(path string) ([]byte, error) {
	size, err := syscall.Getxattr(path, aclAttribute, nil)
	if err != nil || size == 0 {
		return nil, unlessAbsent(err)
	}
	acl := make([]byte, size)
	if size, err = syscall.Getxattr(path, aclAttribute, acl); err != nil {
		return nil, err
	}
	return acl[:size], nil
}

// writeACL sets the list of file. Nil removes any that it has inherited from its folder.
func writeACL(file *os.File, acl []byte) error {
	// Package syscall takes only a path. Unlike the file's name, this one cannot be made to lead elsewhere.
	path := "/proc/self/fd/" + strconv.Itoa(int(file.Fd()))
	if acl != nil {
		return syscall.Setxattr(path, aclAttribute, acl, 0)
	}
	if inherited, err := readACL(file.Name()); inherited == nil {
		return err
	}
	return syscall.Removexattr(path, aclAttribute)
}

func unlessAbsent(err error) error {
	if err == syscall.ENODATA || err == syscall.ENOTSUP {
		return nil
	}
	return err
}
