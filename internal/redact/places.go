package redact

import "strings"

// A standard place is the same on every machine of its kind, so its name tells
// nothing of this one. People name much of what lies under /etc, /usr, /var,
// /tmp and /opt after themselves and their customers, so every part of a path
// must be a listed word: no folder is open to all that it holds.
const (
	standardRoots wordList = " applications bin boot dev etc lib lib64 library opt private proc run sbin sys system tmp usr var "
	windowsRoots  wordList = " programdata windows "

	standardFolders wordList = " apache2 apt bin ca-certificates cache certs cgroup conf.d cron.d data default dpkg drivers etc fonts frameworks fs homebrew " +
		"httpd include init.d jvm kernel lib lib64 libexec local lock log man net nginx pam.d pki profile.d run sbin security self share shm " +
		"sites-available sites-enabled sources.list.d spool src ssl sudoers.d sys system system32 systemd temp tls tmp var vm www zoneinfo " +
		"aarch64-linux-gnu x86_64-linux-gnu dist-packages node_modules site-packages "
	standardFiles wordList = " access.log auth.log bash.bashrc ca-certificates.crt cert.pem cmdline cpuinfo crontab daemon.json docker.sock environ " +
		"environment error.log exe fd fstab full group hostname hosts issue ld.so.conf loadavg locale.conf localtime machine-id maps meminfo memory.max messages " +
		"mounts nginx.conf nsswitch.conf null os-release passwd profile random resolv.conf services shadow shells sources.list ssh_config " +
		"sshd_config stat status stderr stdin stdout sudoers sysctl.conf syslog timezone tty uptime urandom version zero "
	// standardPrograms may carry a version, as in python3.12.
	standardPrograms wordList = " apt-get ar awk bash brew bun bundle cargo cat cc chmod chown chromium clang clang++ cmake cmd.exe cp curl cut " +
		"dash date deno diff docker gdb google-chrome head kill open pytest readlink tail tee tr wc " +
		"dotnet echo env false find fish g++ gcc gh git go gofmt gpg grep gzip helm java javac jq kubectl ld less ln ls make mkdir mv mysql nano " +
		"node nologin npm npx openssl perl php pip pkg-config pnpm podman postgres postgresql ps psql pwsh python redis redis-cli redis-server rg rm rsync " +
		"ruby rustc scp sed sh sleep sort sqlite ssh sshd sudo swift systemctl tar terraform test time timeout tmux touch true uname unzip uv " +
		"vi vim wget which xargs xcodebuild xcrun yarn zsh "
)

// standard reports whether an absolute path names a system's standard place, or
// is only the way that such paths begin.
func standard(name string) bool {
	name = strings.TrimLeft(strings.TrimPrefix(strings.ToLower(slashed(name)), "file:"), "/")
	roots := standardRoots
	if hasDrive(name) {
		roots, name = windowsRoots, name[len("c:/"):]
	}
	root, rest, _ := strings.Cut(name, "/")
	if !roots.has(root) {
		return name == "" || name == "~/"
	}
	for part := range strings.FieldsFuncSeq(rest, func(r rune) bool { return r == '/' }) {
		unversioned := strings.TrimRight(part, "0123456789.-")
		known := standardFolders.has(part) || standardFiles.has(part) || part == "*" || part == "*.conf" || part == "*.log" ||
			standardPrograms.has(unversioned) && len(part)-len(unversioned) <= len("-3.12") ||
			root == "proc" && all(part, isDigit)
		if !known {
			return false
		}
	}
	return true
}
