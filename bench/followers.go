//go:build linux

package main

func (b *bench) followers() {}
