ALTER TABLE "Job" ADD COLUMN "runCount" INTEGER NOT NULL DEFAULT 0,
ADD COLUMN "oldestAt" TIMESTAMP(3),
ADD COLUMN "newestAt" TIMESTAMP(3),
DROP COLUMN "summary";
UPDATE "Job" SET ("runCount", "oldestAt", "newestAt") = (SELECT count(*), min(at), max(at) FROM "Run" WHERE "jobId" = "Job".id);

ALTER TABLE "RunDetail" ADD COLUMN "isDropped" BOOLEAN NOT NULL DEFAULT false;
UPDATE "RunDetail" SET "isDropped" = true WHERE "listId" IN (SELECT id FROM "CaseList" WHERE hash = 'dropped');
CREATE INDEX "RunDetail_isDropped_runId_idx" ON "RunDetail"("isDropped", "runId");

ALTER TABLE "Failure" ADD COLUMN "ownErrorId" TEXT;
CREATE INDEX "Failure_ownErrorId_idx" ON "Failure"("ownErrorId");

CREATE TABLE "Judgement" (
    "question" TEXT NOT NULL,
    "subject" TEXT NOT NULL,
    "inputs" TEXT NOT NULL,
    "data" BYTEA NOT NULL,

    CONSTRAINT "Judgement_pkey" PRIMARY KEY ("question","subject")
);
