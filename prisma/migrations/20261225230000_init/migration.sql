-- CreateTable
CREATE TABLE "Source" (
    "url" TEXT NOT NULL PRIMARY KEY,
    "lastAttemptAt" DATETIME NOT NULL,
    "lastSyncAt" DATETIME,
    "lastError" TEXT,
    "syncingUntil" DATETIME,
    "runsDone" INTEGER NOT NULL DEFAULT 0,
    "runsFound" INTEGER NOT NULL DEFAULT 0
);

-- CreateTable
CREATE TABLE "Listing" (
    "bucket" TEXT NOT NULL,
    "job" TEXT NOT NULL,
    "since" DATETIME,
    "cursor" TEXT,

    PRIMARY KEY ("bucket", "job")
);

-- CreateTable
CREATE TABLE "Job" (
    "id" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    "name" TEXT NOT NULL,
    "type" TEXT NOT NULL DEFAULT 'periodic',
    "repo" TEXT,
    "synthetic" BOOLEAN NOT NULL DEFAULT false,
    "source" TEXT,
    "lastSyncAt" DATETIME,
    "lastError" TEXT,
    "summary" JSONB,
    "revision" INTEGER NOT NULL DEFAULT 0,
    "analysed" INTEGER NOT NULL DEFAULT 0,
    "changePoints" JSONB
);

-- CreateTable
CREATE TABLE "JobLedger" (
    "jobId" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    "revision" INTEGER NOT NULL,
    "rules" TEXT NOT NULL,
    "data" BLOB NOT NULL,
    CONSTRAINT "JobLedger_jobId_fkey" FOREIGN KEY ("jobId") REFERENCES "Job" ("id") ON DELETE CASCADE ON UPDATE CASCADE
);

-- CreateTable
CREATE TABLE "Run" (
    "id" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    "jobId" INTEGER NOT NULL,
    "buildId" TEXT NOT NULL,
    "formerJob" TEXT,
    "at" DATETIME NOT NULL,
    "startedAt" DATETIME,
    "finishedAt" DATETIME,
    "result" TEXT,
    "failureKind" TEXT,
    "type" TEXT,
    "repo" TEXT,
    "branch" TEXT,
    "pull" INTEGER,
    "batch" TEXT,
    "commit" TEXT,
    "head" TEXT,
    "required" BOOLEAN,
    "context" TEXT,
    "rerunCommand" TEXT,
    "timeoutSeconds" INTEGER,
    "description" TEXT,
    "labels" JSONB NOT NULL,
    "url" TEXT,
    "synthetic" BOOLEAN NOT NULL,
    "origin" TEXT NOT NULL,
    "bucket" TEXT,
    "path" TEXT,
    "fingerprint" TEXT,
    "fileCount" INTEGER NOT NULL,
    "digest" TEXT NOT NULL,
    "settled" BOOLEAN NOT NULL,
    "rulesVersion" INTEGER NOT NULL,
    CONSTRAINT "Run_jobId_fkey" FOREIGN KEY ("jobId") REFERENCES "Job" ("id") ON DELETE CASCADE ON UPDATE CASCADE
);

-- CreateTable
CREATE TABLE "RunDetail" (
    "runId" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    "listId" INTEGER NOT NULL,
    "reports" JSONB NOT NULL,
    "warnings" JSONB NOT NULL,
    "statuses" BLOB NOT NULL,
    "milliseconds" BLOB NOT NULL,
    CONSTRAINT "RunDetail_runId_fkey" FOREIGN KEY ("runId") REFERENCES "Run" ("id") ON DELETE CASCADE ON UPDATE CASCADE,
    CONSTRAINT "RunDetail_listId_fkey" FOREIGN KEY ("listId") REFERENCES "CaseList" ("id") ON DELETE RESTRICT ON UPDATE CASCADE
);

-- CreateTable
CREATE TABLE "CaseList" (
    "id" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    "hash" TEXT NOT NULL,
    "caseIds" BLOB NOT NULL
);

-- CreateTable
CREATE TABLE "TestCase" (
    "id" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    "hash" TEXT NOT NULL,
    "testId" TEXT NOT NULL,
    "nameHash" TEXT NOT NULL,
    "imported" BOOLEAN NOT NULL,
    "suite" TEXT NOT NULL,
    "classname" TEXT NOT NULL,
    "name" TEXT NOT NULL
);

-- CreateTable
CREATE TABLE "Failure" (
    "id" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    "runId" INTEGER NOT NULL,
    "jobId" INTEGER NOT NULL,
    "at" DATETIME NOT NULL,
    "caseId" INTEGER,
    "flaky" BOOLEAN NOT NULL,
    "errorId" TEXT NOT NULL,
    "message" TEXT NOT NULL,
    CONSTRAINT "Failure_runId_fkey" FOREIGN KEY ("runId") REFERENCES "Run" ("id") ON DELETE CASCADE ON UPDATE CASCADE,
    CONSTRAINT "Failure_caseId_fkey" FOREIGN KEY ("caseId") REFERENCES "TestCase" ("id") ON DELETE SET NULL ON UPDATE CASCADE,
    CONSTRAINT "Failure_errorId_fkey" FOREIGN KEY ("errorId") REFERENCES "ErrorGroup" ("id") ON DELETE RESTRICT ON UPDATE CASCADE
);

-- CreateTable
CREATE TABLE "ErrorGroup" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "title" TEXT NOT NULL,
    "rulesVersion" INTEGER NOT NULL,
    "movedTo" TEXT
);

-- CreateTable
CREATE TABLE "UploadPart" (
    "runId" INTEGER NOT NULL,
    "hash" TEXT NOT NULL,
    "report" BLOB NOT NULL,

    PRIMARY KEY ("runId", "hash"),
    CONSTRAINT "UploadPart_runId_fkey" FOREIGN KEY ("runId") REFERENCES "Run" ("id") ON DELETE CASCADE ON UPDATE CASCADE
);

-- CreateTable
CREATE TABLE "PullRequest" (
    "repo" TEXT NOT NULL,
    "number" INTEGER NOT NULL,
    "title" TEXT,
    "open" BOOLEAN NOT NULL,
    "branch" TEXT,
    "head" TEXT,
    "mergedAt" DATETIME,
    "mergeCommit" TEXT,
    "fixesFlake" BOOLEAN NOT NULL,
    "checkedAt" DATETIME NOT NULL,

    PRIMARY KEY ("repo", "number")
);

-- CreateTable
CREATE TABLE "Ancestry" (
    "repo" TEXT NOT NULL,
    "ancestor" TEXT NOT NULL,
    "commit" TEXT NOT NULL,
    "contains" BOOLEAN,

    PRIMARY KEY ("repo", "ancestor", "commit")
);

-- CreateTable
CREATE TABLE "DeclaredChange" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "definition" JSONB NOT NULL,
    "declaredAt" DATETIME NOT NULL
);

-- CreateTable
CREATE TABLE "Comment" (
    "repo" TEXT NOT NULL,
    "pull" INTEGER NOT NULL,
    "digest" TEXT NOT NULL,

    PRIMARY KEY ("repo", "pull")
);

-- CreateTable
CREATE TABLE "Lease" (
    "name" TEXT NOT NULL PRIMARY KEY,
    "holder" TEXT NOT NULL,
    "until" DATETIME NOT NULL
);

-- CreateTable
CREATE TABLE "Setting" (
    "key" TEXT NOT NULL PRIMARY KEY,
    "value" TEXT NOT NULL
);

-- CreateIndex
CREATE UNIQUE INDEX "Job_name_key" ON "Job"("name");

-- CreateIndex
CREATE INDEX "Job_revision_id_idx" ON "Job"("revision", "id");

-- CreateIndex
CREATE INDEX "JobLedger_rules_revision_jobId_idx" ON "JobLedger"("rules", "revision", "jobId");

-- CreateIndex
CREATE INDEX "Run_jobId_at_idx" ON "Run"("jobId", "at");

-- CreateIndex
CREATE INDEX "Run_pull_idx" ON "Run"("pull");

-- CreateIndex
CREATE INDEX "Run_formerJob_idx" ON "Run"("formerJob");

-- CreateIndex
CREATE UNIQUE INDEX "Run_buildId_jobId_key" ON "Run"("buildId", "jobId");

-- CreateIndex
CREATE INDEX "RunDetail_listId_idx" ON "RunDetail"("listId");

-- CreateIndex
CREATE UNIQUE INDEX "CaseList_hash_key" ON "CaseList"("hash");

-- CreateIndex
CREATE UNIQUE INDEX "TestCase_hash_key" ON "TestCase"("hash");

-- CreateIndex
CREATE INDEX "TestCase_testId_idx" ON "TestCase"("testId");

-- CreateIndex
CREATE INDEX "TestCase_nameHash_idx" ON "TestCase"("nameHash");

-- CreateIndex
CREATE INDEX "TestCase_imported_idx" ON "TestCase"("imported");

-- CreateIndex
CREATE INDEX "Failure_runId_idx" ON "Failure"("runId");

-- CreateIndex
CREATE INDEX "Failure_jobId_at_idx" ON "Failure"("jobId", "at");

-- CreateIndex
CREATE INDEX "Failure_errorId_at_idx" ON "Failure"("errorId", "at");

-- CreateIndex
CREATE INDEX "Failure_caseId_at_idx" ON "Failure"("caseId", "at");

-- CreateIndex
CREATE INDEX "Failure_at_idx" ON "Failure"("at");
