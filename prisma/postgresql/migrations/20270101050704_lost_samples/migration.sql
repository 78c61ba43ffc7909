-- AlterTable
ALTER TABLE "ErrorSample" DROP COLUMN "testId",
DROP COLUMN "title",
ADD COLUMN     "failureId" INTEGER;

-- CreateIndex
CREATE INDEX "ErrorSample_failureId_idx" ON "ErrorSample"("failureId");

-- AddForeignKey
ALTER TABLE "ErrorSample" ADD CONSTRAINT "ErrorSample_failureId_fkey" FOREIGN KEY ("failureId") REFERENCES "Failure"("id") ON DELETE SET NULL ON UPDATE CASCADE;
