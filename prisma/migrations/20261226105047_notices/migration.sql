-- CreateTable
CREATE TABLE "Notice" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "toldAt" DATETIME NOT NULL,
    "news" JSONB NOT NULL,
    "slackDue" DATETIME
);

-- CreateIndex
CREATE INDEX "Notice_toldAt_idx" ON "Notice"("toldAt");
