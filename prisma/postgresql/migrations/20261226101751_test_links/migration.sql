-- AlterTable
ALTER TABLE "Job" DROP COLUMN "analysed", DROP COLUMN "changePoints";

-- AlterTable
ALTER TABLE "TestCase" ADD COLUMN     "formerTestId" TEXT;

-- CreateIndex
CREATE INDEX "TestCase_formerTestId_idx" ON "TestCase"("formerTestId");
