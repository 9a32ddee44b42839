package config

import (
	"os"

	"golang.org/x/sys/windows"
)

// MakePrivate denies other users access to a folder, and so to everything in it.
// Windows ignores permission bits, so the folder gets an inheritable access control list that names only this user and the system.
func MakePrivate(dir string) error {
	user, err := windows.GetCurrentProcessToken().GetTokenUser()
	if err != nil {
		return err
	}
	// The string says: ignore inherited rules (P), and give the system (SY) and this user full access (FA), also in subfolders (OICI).
	descriptor, err := windows.SecurityDescriptorFromString("D:P(A;OICI;FA;;;SY)(A;OICI;FA;;;" + user.User.Sid.String() + ")")
	if err != nil {
		return err
	}
	list, _, err := descriptor.DACL()
	if err != nil {
		return err
	}
	return windows.SetNamedSecurityInfo(dir, windows.SE_FILE_OBJECT,
		windows.DACL_SECURITY_INFORMATION|windows.PROTECTED_DACL_SECURITY_INFORMATION, nil, nil, list, nil)
}

// IsOwnFile only tests that the file exists. It is meant for files in the temporary folder, which on Windows is the user's own.
func IsOwnFile(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
