-- DropIndex
DROP INDEX "Run_jobId_buildId_key";

-- CreateTable
CREATE TABLE "JobLedger" (
    "jobId" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    "revision" INTEGER NOT NULL,
    "rules" TEXT NOT NULL,
    "data" BLOB NOT NULL,
    CONSTRAINT "JobLedger_jobId_fkey" FOREIGN KEY ("jobId") REFERENCES "Job" ("id") ON DELETE CASCADE ON UPDATE CASCADE
);

-- CreateIndex
CREATE INDEX "JobLedger_rules_revision_jobId_idx" ON "JobLedger"("rules", "revision", "jobId");

-- CreateIndex
CREATE INDEX "Failure_at_idx" ON "Failure"("at");

-- CreateIndex
CREATE UNIQUE INDEX "Run_buildId_jobId_key" ON "Run"("buildId", "jobId");
