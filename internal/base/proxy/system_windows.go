package proxy

import (
	"context"

	"golang.org/x/sys/windows/registry"
)

// systemSettings returns the proxy settings from the user's Internet Settings. A missing registry value counts as unset.
func systemSettings(context.Context) settings {
	key, err := registry.OpenKey(registry.CURRENT_USER, `Software\Microsoft\Windows\CurrentVersion\Internet Settings`, registry.QUERY_VALUE)
	if err != nil {
		return settings{}
	}
	defer key.Close()
	if enabled, _, _ := key.GetIntegerValue("ProxyEnable"); enabled == 0 {
		return settings{}
	}
	server, _, _ := key.GetStringValue("ProxyServer")
	override, _, _ := key.GetStringValue("ProxyOverride")
	return fromWindows(server, override)
}
