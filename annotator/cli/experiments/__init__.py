"""The subcommands of `namesake experiment`, laid out like `commands`."""
