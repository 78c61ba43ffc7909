-- DropIndex
DROP INDEX "Run_formerJob_idx";

-- AlterTable
ALTER TABLE "Listing" ADD COLUMN     "countedFor" TEXT,
ADD COLUMN     "runsBehind" INTEGER;

-- CreateIndex
CREATE INDEX "ErrorGroup_rulesVersion_idx" ON "ErrorGroup"("rulesVersion");

-- CreateIndex
CREATE INDEX "Run_formerJob_jobId_idx" ON "Run"("formerJob", "jobId");

-- CreateIndex
CREATE INDEX "Run_settled_rulesVersion_fingerprint_idx" ON "Run"("settled", "rulesVersion", "fingerprint");
