package outfile

import (
	"os"

	"golang.org/x/sys/unix"
)

const aclAttribute = "system.posix_acl_access"

// readACL returns the access control list of the file at path, or nil if it has none.
func readACL(path string) ([]byte, error) {
	size, err := unix.Getxattr(path, aclAttribute, nil)
	if err != nil || size == 0 {
		return nil, unlessAbsent(err)
	}
	acl := make([]byte, size)
	if size, err = unix.Getxattr(path, aclAttribute, acl); err != nil {
		return nil, err
	}
	return acl[:size], nil
}

// writeACL sets the list of file. Nil removes any that it has inherited from its folder.
func writeACL(file *os.File, acl []byte) error {
	if acl != nil {
		return unix.Fsetxattr(int(file.Fd()), aclAttribute, acl, 0)
	}
	if inherited, err := readACL(file.Name()); inherited == nil {
		return err
	}
	return unix.Fremovexattr(int(file.Fd()), aclAttribute)
}

func unlessAbsent(err error) error {
	if err == unix.ENODATA || err == unix.ENOTSUP {
		return nil
	}
	return err
}
