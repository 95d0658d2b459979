# Builds $(BUILD)/sike-p503 and $(BUILD)/sike-p751 with GNU make. README.md describes the variables.
# BROKEN: Castryck and Decru (2022) recover the secret key. A benchmark only; protect nothing with it.

LIMBSMITH ?= ../../target/release/limbsmith
LIMBSMITH_FLAGS ?=
BUILD ?= ../../target/sike
PRIMES ?= p503 p751
CFLAGS ?= -O2 -Wall -Wextra
PLATFORM ?= openssl.c
LDLIBS ?= -lcrypto

formulas := $(sort $(wildcard formulas/*.txt))
sources := main.c sike.c sidh.c $(PLATFORM)
programs := $(PRIMES:%=$(BUILD)/sike-%)
fields := $(PRIMES:%=$(BUILD)/%/fp.c)

.PHONY: all always
all: $(programs)

# The shell expands fp*.[cS], since only some targets have assembly.
$(programs): $(BUILD)/sike-%: $(BUILD)/%/fp.c $(sources) $(wildcard *.h) $(BUILD)/compiler.flags
	$(CC) $(CPPFLAGS) $(CFLAGS) -I. -I$(<D) -DSIKE_PARAMETERS='"$*.h"' $(sources) $(<D)/fp*.[cS] \
	    $(LDFLAGS) $(LDLIBS) -o $@

$(fields): $(BUILD)/%/fp.c: $(formulas) $(shell command -v $(LIMBSMITH)) $(BUILD)/limbsmith.flags
	$(LIMBSMITH) field $* --ext 2 $(formulas:%=--formula %) --name fp --out $(@D) $(LIMBSMITH_FLAGS) >$(@D).log
	@touch $@

# These files change only when the settings do, so that new settings cause a rebuild.
$(BUILD)/compiler.flags: export settings = $(CC) $(CPPFLAGS) $(CFLAGS) $(PLATFORM) $(LDFLAGS) $(LDLIBS)
$(BUILD)/limbsmith.flags: export settings = $(LIMBSMITH) $(LIMBSMITH_FLAGS)
$(BUILD)/compiler.flags $(BUILD)/limbsmith.flags: always
	@mkdir -p $(@D)
	@echo "$$settings" | cmp -s - $@ || echo "$$settings" >$@
