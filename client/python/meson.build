# pip installs this folder; there is nothing to build.
