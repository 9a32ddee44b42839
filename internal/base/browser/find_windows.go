package browser

import "golang.org/x/sys/windows"

// programFolders asks Windows where programs are installed, since MCP clients do not pass on variables such as %ProgramFiles%.
func programFolders() (folders []string) {
	ids := []*windows.KNOWNFOLDERID{windows.FOLDERID_ProgramFiles, windows.FOLDERID_ProgramFilesX86, windows.FOLDERID_LocalAppData}
	for _, id := range ids {
		if folder, err := windows.KnownFolderPath(id, windows.KF_FLAG_DONT_VERIFY); err == nil {
			folders = append(folders, folder)
		}
	}
	return folders
}
