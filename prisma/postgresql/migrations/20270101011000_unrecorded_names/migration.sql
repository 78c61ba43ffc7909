-- Some databases hold only a hash of the config's error names. Unless it is the hash of none, their failures wait to
-- be grouped again by a process that has the config file.
INSERT INTO "Setting" ("key", "value")
SELECT 'failuresGroupedBy', 'unrecorded' FROM "Setting"
WHERE "key" = 'failuresGroupedUpTo' AND "value" NOT LIKE '4f53cda18c2baa0c0354bb5f%'
  AND NOT EXISTS (SELECT 1 FROM "Setting" WHERE "key" IN ('failuresGroupedBy', 'derivedWith'));

DELETE FROM "Setting" WHERE "key" = 'failuresGroupedUpTo';
