"""What Guildmate knows and decides. No I/O, threads or clock."""
