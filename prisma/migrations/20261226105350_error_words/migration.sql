-- AlterTable
ALTER TABLE "Source" ADD COLUMN "silentSince" DATETIME;

-- CreateTable
CREATE TABLE "ErrorWords" (
    "errorId" TEXT NOT NULL PRIMARY KEY,
    "words" TEXT NOT NULL,
    "lastFailureId" INTEGER NOT NULL
);

-- CreateIndex
CREATE INDEX "ErrorWords_lastFailureId_idx" ON "ErrorWords"("lastFailureId");
