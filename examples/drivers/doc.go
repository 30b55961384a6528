// Package drivers tests the library's sources against real drivers, which the
// library itself does not depend on.
package drivers
