//go:build linux

package main

func (b *bench) limits() {}
