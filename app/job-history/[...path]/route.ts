export { redirectProwPath as GET } from "@/app/shell/prow-redirect";
