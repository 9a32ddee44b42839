package proxy

import (
	"net"
	"strings"
)

// fromWindows parses two registry values. ProxyServer is host:port, or a list such as http=host:port;socks=host:port.
// ProxyOverride lists the hosts to reach directly.
func fromWindows(proxyServer, proxyOverride string) settings {
	s := settings{bypass: strings.Split(proxyOverride, ";")}
	for entry := range strings.SplitSeq(proxyServer, ";") {
		entry = strings.TrimSpace(entry)
		switch scheme, address, hasScheme := strings.Cut(entry, "="); {
		case !hasScheme && entry != "":
			s.http, s.https = entry, entry
		case scheme == "http":
			s.http = address
		case scheme == "https":
			s.https = address
		case scheme == "socks":
			s.socks = address
		}
	}
	return s
}

// fromMacOS parses the output of `scutil --proxy`, which is lines of "key : value".
// A line whose key is a number is a list item. The only list in the output holds the hosts to reach directly.
func fromMacOS(printed string) (s settings) {
	values := map[string]string{}
	printed, _, _ = strings.Cut(printed, "__SCOPED__") // Per-interface settings follow this marker.
	for line := range strings.Lines(printed) {
		key, value, found := strings.Cut(strings.TrimSpace(line), " : ")
		values[key] = value
		isListItem := found && strings.Trim(key, "0123456789") == ""
		if isListItem {
			s.bypass = append(s.bypass, value)
		}
	}
	address := func(kind string) string {
		if values[kind+"Enable"] != "1" {
			return ""
		}
		return hostPort(values[kind+"Proxy"], values[kind+"Port"])
	}
	s.http, s.https, s.socks = address("HTTP"), address("HTTPS"), address("SOCKS")
	return s
}

// gnomeSchema is the proxy settings schema of GNOME, which some other desktops also use.
const gnomeSchema = "org.gnome.system.proxy"

// fromGNOME reads what `gsettings list-recursively` prints: lines of "schema key value".
func fromGNOME(printed string) settings {
	values := map[string]string{}
	for line := range strings.Lines(printed) {
		if fields := strings.SplitN(strings.TrimSpace(line), " ", 3); len(fields) == 3 {
			schema, key, value := fields[0], fields[1], fields[2]
			name := strings.TrimPrefix(schema+"."+key, gnomeSchema+".") // For example, "mode" or "http.host".
			values[name] = strings.Trim(value, "'")
		}
	}
	if values["mode"] != "manual" {
		return settings{}
	}
	address := func(kind string) string { return hostPort(values[kind+".host"], values[kind+".port"]) }
	bypass := strings.FieldsFunc(values["ignore-hosts"], func(r rune) bool { return strings.ContainsRune("[]', ", r) })
	return settings{http: address("http"), https: address("https"), socks: address("socks"), bypass: bypass}
}

func hostPort(host, port string) string {
	if host == "" || port == "" || port == "0" {
		return ""
	}
	return net.JoinHostPort(host, port)
}
