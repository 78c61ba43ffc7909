-- CreateTable
CREATE TABLE "Notice" (
    "id" TEXT NOT NULL,
    "toldAt" TIMESTAMP(3) NOT NULL,
    "news" JSONB NOT NULL,
    "slackDue" TIMESTAMP(3),

    CONSTRAINT "Notice_pkey" PRIMARY KEY ("id")
);

-- CreateIndex
CREATE INDEX "Notice_toldAt_idx" ON "Notice"("toldAt");
