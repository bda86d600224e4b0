/* All of the tests' helpers. Criterion runs each test in a process of its own, so they share these
 * rules: what a helper returns lives until the test ends and is never freed by the caller; a helper
 * that cannot do its job fails the test; and however the test ends, its programs are killed and
 * its files removed. */
#pragma once

#include <criterion/criterion.h>

#include "tests/support/connection.h"
#include "tests/support/dice.h"
#include "tests/support/expect.h"
#include "tests/support/mac.h"
#include "tests/support/program.h"
#include "tests/support/scratch.h"
#include "tests/support/test_daemon.h"
#include "tests/support/wait.h"
