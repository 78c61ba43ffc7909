-- AlterTable
ALTER TABLE "Ancestry" ADD COLUMN     "storedAt" TIMESTAMP(3);
