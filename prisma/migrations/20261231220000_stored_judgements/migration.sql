ALTER TABLE "Job" ADD COLUMN "runCount" INTEGER NOT NULL DEFAULT 0;
ALTER TABLE "Job" ADD COLUMN "oldestAt" DATETIME;
ALTER TABLE "Job" ADD COLUMN "newestAt" DATETIME;
UPDATE "Job" SET ("runCount", "oldestAt", "newestAt") = (SELECT count(*), min(at), max(at) FROM "Run" WHERE "jobId" = "Job".id);
ALTER TABLE "Job" DROP COLUMN "summary";

ALTER TABLE "RunDetail" ADD COLUMN "isDropped" BOOLEAN NOT NULL DEFAULT false;
UPDATE "RunDetail" SET "isDropped" = true WHERE "listId" IN (SELECT id FROM "CaseList" WHERE hash = 'dropped');
CREATE INDEX "RunDetail_isDropped_runId_idx" ON "RunDetail"("isDropped", "runId");

ALTER TABLE "Failure" ADD COLUMN "ownErrorId" TEXT;
CREATE INDEX "Failure_ownErrorId_idx" ON "Failure"("ownErrorId");

CREATE TABLE "Judgement" (
    "question" TEXT NOT NULL,
    "subject" TEXT NOT NULL,
    "inputs" TEXT NOT NULL,
    "data" BLOB NOT NULL,

    PRIMARY KEY ("question", "subject")
);
