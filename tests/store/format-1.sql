-- A store as 0.1.0 wrote it, during a hold. Never edit it: add a file for each later format.
BEGIN TRANSACTION;
CREATE TABLE agent (key TEXT PRIMARY KEY, account TEXT NOT NULL, seen_at REAL NOT NULL, data TEXT NOT NULL);
INSERT INTO "agent" VALUES('stopped/','claude:/home/dev/.claude',1800000000.07,'{"session":"stopped","id":"","account":"claude:/home/dev/.claude","seen_at":1800000000.07,"transcript":"/home/dev/stopped.jsonl","model":"claude-opus-5","offset":382,"active":true,"turn":"","delegating":false,"parked_for":"","admitted":false,"stilled":false,"calls":[],"answer_units":1000.0,"answered_at":1800000000.05,"answers":2,"past":[1000,0,1000.0,1800003600.05],"answer":"m2"}');
INSERT INTO "agent" VALUES('skipping/','claude:/home/dev/.claude',1.80000000013999986647e+09,'{"session":"skipping","id":"","account":"claude:/home/dev/.claude","seen_at":1800000000.1399999,"transcript":"/home/dev/skipping.jsonl","model":"claude-opus-5","offset":382,"active":true,"turn":"","delegating":false,"parked_for":"","admitted":false,"stilled":false,"calls":[],"answer_units":1000.0,"answered_at":1800000000.12,"answers":2,"past":[1000,0,1000.0,1800003600.12],"answer":"m2"}');
INSERT INTO "agent" VALUES('held/','claude:/home/dev/.claude',1.80000018060911774631e+09,'{"session":"held","id":"","account":"claude:/home/dev/.claude","seen_at":1800000180.6091177,"transcript":"/home/dev/held.jsonl","model":"claude-opus-5","offset":1146,"active":true,"turn":"","delegating":false,"parked_for":"","admitted":false,"stilled":false,"calls":[],"answer_units":1000.0,"answered_at":1800000180.589118,"answers":6,"past":[1000,0,1000.0,1800003780.589118],"answer":"m6"}');
CREATE TABLE budget (account TEXT PRIMARY KEY, data TEXT NOT NULL);
INSERT INTO "budget" VALUES('claude:/home/dev/.claude','{"meters":{"five_hour":{"reading":["five_hour",98.0,1800003600,18000,1800000180.5991178,"plugin","",true,false],"prior":0.00012121212121212121,"rates":{"claude-opus-5":[8.0,8000.0,8.0]},"pending":[[["claude-opus-5",1000.0,1],1800000180.589118,1800000180.5791178]],"unexplained":2.0,"last_rise":2.0,"baseline":1800000000.03,"settled":88.0,"settling":[88.0,1800000000.03],"scouted_at":0,"warned":90},"seven_day":{"reading":["seven_day",40.0,1800259200,604800,1800000000.1599998,"plugin","",true,false],"prior":0.00012121212121212121,"rates":{},"pending":[[["claude-opus-5",1000.0,1],1800000000.17,1800000000.1499999],[["claude-opus-5",1000.0,1],1800000000.2,1800000000.1899998],[["claude-opus-5",1000.0,1],1800000000.23,1800000000.2199998],[["claude-opus-5",1000.0,1],1800000000.26,1800000000.2499998],[["claude-opus-5",1000.0,1],1800000180.559118,1800000180.5491178],[["claude-opus-5",1000.0,1],1800000180.589118,1800000180.5791178]],"unexplained":0.0,"last_rise":0.0,"baseline":1800000000.1599998,"settled":40.0,"settling":[40.0,1800000000.1599998],"scouted_at":0.0,"warned":0.0}},"seats":{},"answers":{"held/":[["claude-opus-5",1000.0,1],1800000180.589118,1800000180.5791178,false]},"waiters":{"held/":[["held/","claude-opus-5",1000.0,98,98,0,false,true],1800000180.6091177,1800000180.6091177,32080,"held","five_hour",1800003600]},"leases":{},"probed_at":1800000180.5491178,"probe_failures":0,"paid_extra":false,"opening":1000.0,"surprise":0.0}');
CREATE TABLE event (
        key TEXT PRIMARY KEY, at REAL NOT NULL, kind TEXT NOT NULL, account TEXT NOT NULL,
        session TEXT NOT NULL, window TEXT NOT NULL, text TEXT NOT NULL
    );
INSERT INTO "event" VALUES('warning claude:/home/dev/.claude 80 five_hour 1800003600',1800000000.04,'warning','claude:/home/dev/.claude','stopped','five_hour','5-hour limit at 88%, resets at 09:00 (in 1h 00m)');
INSERT INTO "event" VALUES('warning claude:/home/dev/.claude 90 five_hour 1800003600',1800000000.11,'warning','claude:/home/dev/.claude','skipping','five_hour','5-hour limit at 90%, resets at 09:00 (in 1h 00m)');
INSERT INTO "event" VALUES('pause held five_hour 1800003600',1.80000018060911774631e+09,'pause','claude:/home/dev/.claude','held','five_hour','paused before the 5-hour limit (98%) until 09:00 (in 57m)');
CREATE TABLE sample (
        account TEXT, window TEXT, at REAL, used REAL NOT NULL, PRIMARY KEY (account, window, at)
    ) WITHOUT ROWID;
INSERT INTO "sample" VALUES('claude:/home/dev/.claude','five_hour',1800000000.03,88.0);
INSERT INTO "sample" VALUES('claude:/home/dev/.claude','five_hour',1800000000.06,89.0);
INSERT INTO "sample" VALUES('claude:/home/dev/.claude','five_hour',1800000000.1,90.0);
INSERT INTO "sample" VALUES('claude:/home/dev/.claude','five_hour',1.80000000012999987605e+09,91.0);
INSERT INTO "sample" VALUES('claude:/home/dev/.claude','five_hour',1.80000000017999982841e+09,92.0);
INSERT INTO "sample" VALUES('claude:/home/dev/.claude','five_hour',1.80000000020999979975e+09,93.0);
INSERT INTO "sample" VALUES('claude:/home/dev/.claude','five_hour',1.80000000023999977109e+09,94.0);
INSERT INTO "sample" VALUES('claude:/home/dev/.claude','five_hour',1.80000000026999974244e+09,95.0);
INSERT INTO "sample" VALUES('claude:/home/dev/.claude','five_hour',1.80000018056911778446e+09,96.0);
INSERT INTO "sample" VALUES('claude:/home/dev/.claude','five_hour',1.80000018059911775589e+09,98.0);
INSERT INTO "sample" VALUES('claude:/home/dev/.claude','seven_day',1.80000000015999984739e+09,40.0);
CREATE TABLE session (id TEXT PRIMARY KEY, project TEXT NOT NULL, seen_at REAL NOT NULL, data TEXT NOT NULL);
INSERT INTO "session" VALUES('stopped','/home/dev/shop',1800000000.07,'{"id":"stopped","host":"claude","account":"claude:/home/dev/.claude","context_window":0,"pid":0,"birth":"","profile":[],"path":"/usr/bin","project":"/home/dev/shop","attended":true,"transcript":"/home/dev/stopped.jsonl","seen_at":1800000000.07,"permission_mode":"","chain":0,"warned_this_turn":true,"stop_reason":"","successor":"","prompted":true,"silent_exit":false,"revival":"armed","revive_at":0,"resumed_after":"","cut_short":false,"state":"working","waiting_prompts":[],"stopped_agents":[],"reprieved":false,"report":"0.06 89.0@1800003600","pushes":true,"activity":"","stranded_by":""}');
INSERT INTO "session" VALUES('skipping','/home/dev/blog',1.80000000013999986647e+09,'{"id":"skipping","host":"claude","account":"claude:/home/dev/.claude","context_window":0,"pid":0,"birth":"","profile":[],"path":"/usr/bin","project":"/home/dev/blog","attended":true,"transcript":"/home/dev/skipping.jsonl","seen_at":1800000000.1399999,"permission_mode":"","chain":0,"warned_this_turn":true,"stop_reason":"","successor":"","prompted":true,"silent_exit":false,"revival":"armed","revive_at":0,"resumed_after":"","cut_short":false,"state":"working","waiting_prompts":[],"stopped_agents":[],"reprieved":false,"report":"0.13 91.0@1800003600","pushes":true,"activity":"","stranded_by":""}');
INSERT INTO "session" VALUES('held','/home/dev/shop',1.80000018060911774631e+09,'{"id":"held","host":"claude","account":"claude:/home/dev/.claude","context_window":0,"pid":0,"birth":"","profile":[],"path":"/usr/bin","project":"/home/dev/shop","attended":true,"transcript":"/home/dev/held.jsonl","seen_at":1800000180.6091177,"permission_mode":"","chain":0,"warned_this_turn":true,"stop_reason":"","successor":"","prompted":true,"silent_exit":false,"revival":"armed","revive_at":0,"resumed_after":"","cut_short":false,"state":"working","waiting_prompts":[],"stopped_agents":[],"reprieved":false,"report":"180.599118 98.0@1800003600","pushes":true,"activity":"","stranded_by":"","unfinished":true}');
CREATE TABLE skip (project TEXT PRIMARY KEY, until REAL NOT NULL);
INSERT INTO "skip" VALUES('/home/dev/blog',1800001800.08);
CREATE TABLE spend (
        account TEXT, at INTEGER, session TEXT, units REAL NOT NULL, PRIMARY KEY (account, at, session)
    ) WITHOUT ROWID;
INSERT INTO "spend" VALUES('claude:/home/dev/.claude',1800000000,'held',6000.0);
INSERT INTO "spend" VALUES('claude:/home/dev/.claude',1800000000,'skipping',2000.0);
INSERT INTO "spend" VALUES('claude:/home/dev/.claude',1800000000,'stopped',2000.0);
CREATE TABLE tally (account TEXT PRIMARY KEY, ends REAL NOT NULL, requests INTEGER NOT NULL);
CREATE INDEX session_by_time ON session (seen_at);
CREATE INDEX agent_by_time ON agent (account, seen_at);
CREATE INDEX event_by_time ON event (at)
    ;
COMMIT;
PRAGMA user_version = 1;
