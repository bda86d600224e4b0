# Installs the packages that are missing, then calls meson. See docs/contributing.md.

BUILD ?= build
PREFIX ?= $(HOME)/.local

# Homebrew's names, or Debian's.
ifeq ($(shell uname -s),Darwin)
BUILD_PACKAGES = meson pkgconf libuv jansson libmicrohttpd
TEST_PACKAGES = criterion
missing = $(shell prefix=$$(brew --prefix 2>/dev/null); \
	for name in $(1); do test -e "$$prefix/opt/$$name" || echo $$name; done)
MANAGER = brew
install = brew install $(1)
else
BUILD_PACKAGES = libc6-dev meson pkgconf libuv1-dev libjansson-dev libncurses-dev \
	libmicrohttpd-dev
TEST_PACKAGES = libcriterion-dev
missing = $(shell for name in $(1); do \
	dpkg-query -W -f '$${Status}' $$name 2>/dev/null | grep -q 'ok installed' || echo $$name; done)
MANAGER = apt-get
APT = $(if $(filter 0,$(shell id -u)),,sudo) env DEBIAN_FRONTEND=noninteractive apt-get -q
install = $(APT) update && $(APT) install -y --no-install-recommends $(1)
endif

require = $(call install_any,$(call missing,$(1)))
install_any = $(if $(1),if command -v $(MANAGER) >/dev/null; \
	then echo "Installing with $(MANAGER): $(1)" && $(call install,$(1)); \
	else echo "There is no $(MANAGER) here. Going on in case you have: $(1)"; fi >&2)

GPUPROCCTL = $(BUILD)/client/gpuprocctl
DEMO = $(GPUPROCCTL) --replay demo/training.jsonl

.PHONY: programs run demo test bench install clean packages configured configured-with-tests
.NOTPARALLEL:
.SILENT:

# The build reports on stderr, so that `make run | less` gets the program's output alone.
programs: configured
	meson compile -C $(BUILD) >&2

run: programs
	$(GPUPROCCTL)

demo: programs
	$(DEMO)
	printf '\n%s\n' 'That Mac is simulated. Ask its recording about the past, too:'
	printf '  $(DEMO) %s\n' 'summary --by app' 'history --metrics gpu_power_w' events

test: configured-with-tests
	meson test -C $(BUILD) --verbose

bench: configured-with-tests
	meson test -C $(BUILD) --verbose --benchmark

install: configured
	meson configure $(BUILD) -Dtests=disabled --prefix '$(PREFIX)'
	meson install -C $(BUILD)
	case ":$$PATH:" in *':$(PREFIX)/bin:'*) ;; *) echo 'Add $(PREFIX)/bin to your PATH.' ;; esac

clean:
	test ! -d $(BUILD)/meson-private || rm -r $(BUILD)

packages:
	$(call require,$(BUILD_PACKAGES) $(PACKAGES))

configured: packages
	test -f $(BUILD)/build.ninja || meson setup $(BUILD) -Dtests=disabled >&2

configured-with-tests: PACKAGES += $(TEST_PACKAGES)
configured-with-tests: configured
	meson configure $(BUILD) -Dtests=enabled
