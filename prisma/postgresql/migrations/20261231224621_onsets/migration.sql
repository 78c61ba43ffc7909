-- AlterEnum
ALTER TYPE "Origin" ADD VALUE 'api';

-- AlterTable
ALTER TABLE "Issue" ADD COLUMN     "assignees" TEXT;

-- CreateTable
CREATE TABLE "RunSettings" (
    "runId" INTEGER NOT NULL,
    "listHash" TEXT NOT NULL,
    "versions" JSONB NOT NULL,

    CONSTRAINT "RunSettings_pkey" PRIMARY KEY ("runId")
);

-- CreateTable
CREATE TABLE "SettingList" (
    "hash" TEXT NOT NULL,
    "settings" JSONB NOT NULL,

    CONSTRAINT "SettingList_pkey" PRIMARY KEY ("hash")
);

-- CreateTable
CREATE TABLE "BranchCommit" (
    "repo" TEXT NOT NULL,
    "sha" TEXT NOT NULL,
    "parent" TEXT,
    "at" TIMESTAMP(3) NOT NULL,
    "title" TEXT NOT NULL,
    "pull" INTEGER,
    "head" TEXT,
    "picks" JSONB NOT NULL,
    "reverts" JSONB NOT NULL,
    "isAttributed" BOOLEAN NOT NULL,
    "files" TEXT,

    CONSTRAINT "BranchCommit_pkey" PRIMARY KEY ("repo","sha")
);

-- CreateIndex
CREATE INDEX "RunSettings_listHash_idx" ON "RunSettings"("listHash");

-- AddForeignKey
ALTER TABLE "RunSettings" ADD CONSTRAINT "RunSettings_runId_fkey" FOREIGN KEY ("runId") REFERENCES "Run"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "RunSettings" ADD CONSTRAINT "RunSettings_listHash_fkey" FOREIGN KEY ("listHash") REFERENCES "SettingList"("hash") ON DELETE RESTRICT ON UPDATE CASCADE;
