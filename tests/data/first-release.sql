-- A dump of an SQLite database that the first release wrote. Never edit or regenerate it.
BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0001');
CREATE TABLE guilds (
	guild_id BIGINT NOT NULL, 
	state TEXT NOT NULL, 
	removed_at DOUBLE, 
	PRIMARY KEY (guild_id)
);
INSERT INTO "guilds" VALUES(4611686018427387905,'{"opted_out":[14],"mood":"happy"}',1780311600.0);
INSERT INTO "guilds" VALUES(100,'{"settings":{"channels":["101","103"],"react_only_channels":["102"],"reaction_probability":0.25,"scheduled_reaction_probability":0.75,"reaction_interval_minutes":45.5,"reaction_history_messages":80,"reaction_max_age_hours":6.0,"silent_when_unsure":true,"banned_emoji":["💀","👎","pog"],"custom_emoji":true,"emoji_descriptions":{"blobcat":"a cosy cat"},"chattiness":7,"replies_per_minute":9,"engage_members":false,"rotate_moods":false,"mood_in_nickname":true,"time_zone":"Europe/Berlin","sleep_hours":"23:00-07:00","persona":{"name":"Krümel","description":"A baker who says \"it''s fine\".\nLoves rye 🍞."},"feeds":["news"],"bridges":["4611686018427387911"],"shadow":true},"opted_out":[4611686018427387913,12],"mood":"shy","mood_held_until":1780315800.0,"asleep":true,"awake_until":1780297200.0,"paused_until":1780317000.0,"nickname":"Krümel 💤","unprompted":[[1780307999.5,101]],"awaiting_person":[101],"ignored":2,"engaged":{"13":1780307999.5},"recent_topics":["pets"],"seen_posts":{"news":["c814c8510e2904db","55e7b009ad4e3671"]},"shared_posts":["c814c8510e2904db"],"forgotten_at":1780309800.0}',NULL);
COMMIT;
