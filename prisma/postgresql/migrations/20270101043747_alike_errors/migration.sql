-- AlterTable
ALTER TABLE "ErrorGroup" ADD COLUMN     "ownTitle" TEXT;

-- CreateTable
CREATE TABLE "ErrorSample" (
    "errorId" TEXT NOT NULL,
    "at" TIMESTAMP(3) NOT NULL,
    "testId" TEXT,
    "words" TEXT NOT NULL,
    "title" TEXT NOT NULL,
    "rootId" TEXT NOT NULL,
    "isCompared" BOOLEAN NOT NULL,

    CONSTRAINT "ErrorSample_pkey" PRIMARY KEY ("errorId")
);

-- CreateTable
CREATE TABLE "ErrorKey" (
    "key" TEXT NOT NULL,
    "errorId" TEXT NOT NULL,

    CONSTRAINT "ErrorKey_pkey" PRIMARY KEY ("key","errorId")
);

-- CreateIndex
CREATE INDEX "ErrorSample_at_idx" ON "ErrorSample"("at");

-- CreateIndex
CREATE INDEX "ErrorSample_rootId_isCompared_idx" ON "ErrorSample"("rootId", "isCompared");

-- CreateIndex
CREATE INDEX "ErrorKey_errorId_idx" ON "ErrorKey"("errorId");
