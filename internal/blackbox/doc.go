// Package blackbox holds only tests. They run the command as an operator does,
// on files as people save them, with faults injected and secrets planted.
package blackbox
