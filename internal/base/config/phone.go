package config

import (
	"cmp"
	"net/netip"
	"strings"
)

// PhoneLink says where the daemon may listen to send a draft to the user's phone: nowhere, on the local network, or on one IP address.
type PhoneLink string

const (
	PhoneLinkOff PhoneLink = "off"
	PhoneLinkLAN PhoneLink = "lan"
)

func loadPhoneLink(s *sources) PhoneLink {
	setting := cmp.Or(PhoneLink(strings.ToLower(strings.Trim(s.text("phone_link"), "[]"))), PhoneLinkOff)
	if setting == PhoneLinkOff || setting == PhoneLinkLAN {
		return setting
	}
	if address, err := netip.ParseAddr(string(setting)); err != nil || address.IsUnspecified() || address.IsMulticast() {
		s.reject("phone_link", "use off, lan, or one IP address of this machine, with no port")
		return PhoneLinkOff
	}
	return setting
}
