-- AlterTable
ALTER TABLE "Source" ADD COLUMN     "silentSince" TIMESTAMP(3);

-- CreateTable
CREATE TABLE "ErrorWords" (
    "errorId" TEXT NOT NULL,
    "words" TEXT NOT NULL,
    "lastFailureId" INTEGER NOT NULL,

    CONSTRAINT "ErrorWords_pkey" PRIMARY KEY ("errorId")
);

-- CreateIndex
CREATE INDEX "ErrorWords_lastFailureId_idx" ON "ErrorWords"("lastFailureId");
