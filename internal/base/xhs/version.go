package xhs

// Version is the product's release number. Release builds set it with -ldflags.
var Version = "1.2.0"
