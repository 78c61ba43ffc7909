-- CreateEnum
CREATE TYPE "JobType" AS ENUM ('periodic', 'postsubmit', 'presubmit');

-- CreateEnum
CREATE TYPE "Result" AS ENUM ('passed', 'failed', 'aborted', 'error');

-- CreateEnum
CREATE TYPE "FailureKind" AS ENUM ('tests', 'timeout', 'clone', 'outside');

-- CreateEnum
CREATE TYPE "Origin" AS ENUM ('bucket', 'import', 'upload');

-- CreateTable
CREATE TABLE "Source" (
    "url" TEXT NOT NULL,
    "lastAttemptAt" TIMESTAMP(3) NOT NULL,
    "lastSyncAt" TIMESTAMP(3),
    "lastError" TEXT,
    "syncingUntil" TIMESTAMP(3),
    "runsDone" INTEGER NOT NULL DEFAULT 0,
    "runsFound" INTEGER NOT NULL DEFAULT 0,

    CONSTRAINT "Source_pkey" PRIMARY KEY ("url")
);

-- CreateTable
CREATE TABLE "Listing" (
    "bucket" TEXT NOT NULL,
    "job" TEXT NOT NULL,
    "since" TIMESTAMP(3),
    "cursor" TEXT,

    CONSTRAINT "Listing_pkey" PRIMARY KEY ("bucket","job")
);

-- CreateTable
CREATE TABLE "Job" (
    "id" SERIAL NOT NULL,
    "name" TEXT NOT NULL,
    "type" "JobType" NOT NULL DEFAULT 'periodic',
    "repo" TEXT,
    "synthetic" BOOLEAN NOT NULL DEFAULT false,
    "source" TEXT,
    "lastSyncAt" TIMESTAMP(3),
    "lastError" TEXT,
    "summary" JSONB,
    "revision" INTEGER NOT NULL DEFAULT 0,
    "analysed" INTEGER NOT NULL DEFAULT 0,
    "changePoints" JSONB,

    CONSTRAINT "Job_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "JobLedger" (
    "jobId" INTEGER NOT NULL,
    "revision" INTEGER NOT NULL,
    "rules" TEXT NOT NULL,
    "data" BYTEA NOT NULL,

    CONSTRAINT "JobLedger_pkey" PRIMARY KEY ("jobId")
);

-- CreateTable
CREATE TABLE "Run" (
    "id" SERIAL NOT NULL,
    "jobId" INTEGER NOT NULL,
    "buildId" TEXT NOT NULL,
    "formerJob" TEXT,
    "at" TIMESTAMP(3) NOT NULL,
    "startedAt" TIMESTAMP(3),
    "finishedAt" TIMESTAMP(3),
    "result" "Result",
    "failureKind" "FailureKind",
    "type" "JobType",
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
    "origin" "Origin" NOT NULL,
    "bucket" TEXT,
    "path" TEXT,
    "fingerprint" TEXT,
    "fileCount" INTEGER NOT NULL,
    "digest" TEXT NOT NULL,
    "settled" BOOLEAN NOT NULL,
    "rulesVersion" INTEGER NOT NULL,

    CONSTRAINT "Run_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "RunDetail" (
    "runId" INTEGER NOT NULL,
    "listId" INTEGER NOT NULL,
    "reports" JSONB NOT NULL,
    "warnings" JSONB NOT NULL,
    "statuses" BYTEA NOT NULL,
    "milliseconds" BYTEA NOT NULL,

    CONSTRAINT "RunDetail_pkey" PRIMARY KEY ("runId")
);

-- CreateTable
CREATE TABLE "CaseList" (
    "id" SERIAL NOT NULL,
    "hash" TEXT NOT NULL,
    "caseIds" BYTEA NOT NULL,

    CONSTRAINT "CaseList_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "TestCase" (
    "id" SERIAL NOT NULL,
    "hash" TEXT NOT NULL,
    "testId" TEXT NOT NULL,
    "nameHash" TEXT NOT NULL,
    "imported" BOOLEAN NOT NULL,
    "suite" TEXT NOT NULL,
    "classname" TEXT NOT NULL,
    "name" TEXT NOT NULL,

    CONSTRAINT "TestCase_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Failure" (
    "id" SERIAL NOT NULL,
    "runId" INTEGER NOT NULL,
    "jobId" INTEGER NOT NULL,
    "at" TIMESTAMP(3) NOT NULL,
    "caseId" INTEGER,
    "flaky" BOOLEAN NOT NULL,
    "errorId" TEXT NOT NULL,
    "message" TEXT NOT NULL,

    CONSTRAINT "Failure_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "ErrorGroup" (
    "id" TEXT NOT NULL,
    "title" TEXT NOT NULL,
    "rulesVersion" INTEGER NOT NULL,
    "movedTo" TEXT,

    CONSTRAINT "ErrorGroup_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "UploadPart" (
    "runId" INTEGER NOT NULL,
    "hash" TEXT NOT NULL,
    "report" BYTEA NOT NULL,

    CONSTRAINT "UploadPart_pkey" PRIMARY KEY ("runId","hash")
);

-- CreateTable
CREATE TABLE "PullRequest" (
    "repo" TEXT NOT NULL,
    "number" INTEGER NOT NULL,
    "title" TEXT,
    "open" BOOLEAN NOT NULL,
    "branch" TEXT,
    "head" TEXT,
    "mergedAt" TIMESTAMP(3),
    "mergeCommit" TEXT,
    "fixesFlake" BOOLEAN NOT NULL,
    "checkedAt" TIMESTAMP(3) NOT NULL,

    CONSTRAINT "PullRequest_pkey" PRIMARY KEY ("repo","number")
);

-- CreateTable
CREATE TABLE "Ancestry" (
    "repo" TEXT NOT NULL,
    "ancestor" TEXT NOT NULL,
    "commit" TEXT NOT NULL,
    "contains" BOOLEAN,

    CONSTRAINT "Ancestry_pkey" PRIMARY KEY ("repo","ancestor","commit")
);

-- CreateTable
CREATE TABLE "DeclaredChange" (
    "id" TEXT NOT NULL,
    "definition" JSONB NOT NULL,
    "declaredAt" TIMESTAMP(3) NOT NULL,

    CONSTRAINT "DeclaredChange_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Comment" (
    "repo" TEXT NOT NULL,
    "pull" INTEGER NOT NULL,
    "digest" TEXT NOT NULL,

    CONSTRAINT "Comment_pkey" PRIMARY KEY ("repo","pull")
);

-- CreateTable
CREATE TABLE "Lease" (
    "name" TEXT NOT NULL,
    "holder" TEXT NOT NULL,
    "until" TIMESTAMP(3) NOT NULL,

    CONSTRAINT "Lease_pkey" PRIMARY KEY ("name")
);

-- CreateTable
CREATE TABLE "Setting" (
    "key" TEXT NOT NULL,
    "value" TEXT NOT NULL,

    CONSTRAINT "Setting_pkey" PRIMARY KEY ("key")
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

-- AddForeignKey
ALTER TABLE "JobLedger" ADD CONSTRAINT "JobLedger_jobId_fkey" FOREIGN KEY ("jobId") REFERENCES "Job"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Run" ADD CONSTRAINT "Run_jobId_fkey" FOREIGN KEY ("jobId") REFERENCES "Job"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "RunDetail" ADD CONSTRAINT "RunDetail_runId_fkey" FOREIGN KEY ("runId") REFERENCES "Run"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "RunDetail" ADD CONSTRAINT "RunDetail_listId_fkey" FOREIGN KEY ("listId") REFERENCES "CaseList"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Failure" ADD CONSTRAINT "Failure_runId_fkey" FOREIGN KEY ("runId") REFERENCES "Run"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Failure" ADD CONSTRAINT "Failure_caseId_fkey" FOREIGN KEY ("caseId") REFERENCES "TestCase"("id") ON DELETE SET NULL ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Failure" ADD CONSTRAINT "Failure_errorId_fkey" FOREIGN KEY ("errorId") REFERENCES "ErrorGroup"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "UploadPart" ADD CONSTRAINT "UploadPart_runId_fkey" FOREIGN KEY ("runId") REFERENCES "Run"("id") ON DELETE CASCADE ON UPDATE CASCADE;
