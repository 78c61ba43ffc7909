-- AlterTable
ALTER TABLE "Issue" ADD COLUMN "assignees" TEXT;

-- CreateTable
CREATE TABLE "RunSettings" (
    "runId" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    "listHash" TEXT NOT NULL,
    "versions" JSONB NOT NULL,
    CONSTRAINT "RunSettings_runId_fkey" FOREIGN KEY ("runId") REFERENCES "Run" ("id") ON DELETE CASCADE ON UPDATE CASCADE,
    CONSTRAINT "RunSettings_listHash_fkey" FOREIGN KEY ("listHash") REFERENCES "SettingList" ("hash") ON DELETE RESTRICT ON UPDATE CASCADE
);

-- CreateTable
CREATE TABLE "SettingList" (
    "hash" TEXT NOT NULL PRIMARY KEY,
    "settings" JSONB NOT NULL
);

-- CreateTable
CREATE TABLE "BranchCommit" (
    "repo" TEXT NOT NULL,
    "sha" TEXT NOT NULL,
    "parent" TEXT,
    "at" DATETIME NOT NULL,
    "title" TEXT NOT NULL,
    "pull" INTEGER,
    "head" TEXT,
    "picks" JSONB NOT NULL,
    "reverts" JSONB NOT NULL,
    "isAttributed" BOOLEAN NOT NULL,
    "files" TEXT,

    PRIMARY KEY ("repo", "sha")
);

-- CreateIndex
CREATE INDEX "RunSettings_listHash_idx" ON "RunSettings"("listHash");
